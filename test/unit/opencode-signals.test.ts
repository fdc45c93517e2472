import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Message, parseUsage, reconcileTurn, SessionStatus } from '../../apps/server/agents/opencode/messages.ts';
import { configureServer } from '../../apps/server/agents/opencode/server-options.ts';
import { createOpencodeSignalSource } from '../../apps/server/agents/opencode/signals.ts';

const NOW = 1_000_000;

const createResponse = (id: string, created: number, fields = {}) => ({
  info: {
    id,
    role: 'assistant',
    parentID: 'prompt',
    time: { created, completed: created + 1 },
    tokens: { input: 100, output: 10, reasoning: 5, cache: { read: 30, write: 2 } },
    ...fields,
  },
  parts: [
    { type: 'reasoning', text: 'Hidden.' },
    { type: 'text', text: 'Finished.' },
  ],
});

test('the server is on loopback, with a password per launch that is in no argument', async () => {
  const [first, second] = await Promise.all([1, 2].map(() => configureServer({ args: ['--pure'], env: {} })));
  const { port, password } = first.signalConfig;
  expect(first.args).toEqual(['--pure', '--hostname', '127.0.0.1', '--port', port]);
  expect(first.env).toEqual({ OPENCODE_SERVER_PASSWORD: password });
  expect(password).toMatch(/^[\w-]{43}$/);
  expect(second.signalConfig.password).not.toBe(password);
});

test("only the server's own port is added to the user's proxy exceptions", async () => {
  const { env, signalConfig } = await configureServer({ args: [], env: { HTTP_PROXY: 'proxy', no_proxy: 'intranet' } });
  expect(env).toEqual({
    OPENCODE_SERVER_PASSWORD: signalConfig.password,
    no_proxy: `intranet,127.0.0.1:${signalConfig.port}`,
  });
});

test("the user's own port and credentials are kept", async () => {
  const args = ['--port=4096', '--hostname', '0.0.0.0'];
  expect(
    await configureServer({ args, env: { OPENCODE_SERVER_USERNAME: 'me', OPENCODE_SERVER_PASSWORD: 'own' } }),
  ).toEqual({
    args,
    env: {},
    signalConfig: { host: '127.0.0.1', port: '4096', username: 'me', password: 'own' },
  });
});

test("the shown session and its subagents are counted, without a fork's copies or another process's sessions", async () => {
  const sessions = [
    {
      id: 'fork',
      title: 'Fix the login',
      time: { created: 200 },
      messages: [createResponse('copy', 150), createResponse('own', 250)],
    },
    {
      id: 'child',
      parentID: 'fork',
      title: 'Search',
      time: { created: 300 },
      messages: [createResponse('subagent', 350)],
    },
    { id: 'external', title: 'Other', time: { created: 200 }, messages: [createResponse('external', 250)] },
  ];
  const eventStreams: ServerResponse[] = [];
  const server = createServer((request, response) => {
    const [, resource, id, child] = new URL(request.url!, 'http://127.0.0.1').pathname.split('/');
    if (resource === 'event') return eventStreams.push(response.writeHead(200)) && response.flushHeaders();
    const session = sessions.find((each) => each.id === id);
    response.end(JSON.stringify(id === 'status' ? {} : child ? session?.messages : (session ?? sessions)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const readRequest = Promise.withResolvers<void>();
  const source = createOpencodeSignalSource({
    config: { host: '127.0.0.1', port: String(server.address().port), username: 'opencode', password: 'secret' },
    launchedAt: 100,
    requestRead: readRequest.resolve,
  });
  onTestFinished(() => {
    source.close();
    server.close();
  });
  const screen = { title: 'OC | Fix the…', lines: ['Finished.'] };

  await source.read(undefined, { title: '', lines: [''] });
  expect(eventStreams).toEqual([]);

  const { signals, cursor } = await source.read(undefined, screen);
  expect(signals).toMatchObject([
    { requestId: 'own', at: 250, inputTokens: 132, cachedInputTokens: 30, outputTokens: 15 },
    { requestId: 'subagent' },
    { type: 'turnStarted' },
    { type: 'turnEnded', lastMessage: 'Finished.' },
  ]);

  sessions[1].messages.push(createResponse('later', 400));
  eventStreams[0].write('data: {"type":"message.updated","properties":{"sessionID":"child"}}\n\n');
  await readRequest.promise;
  expect((await source.read(cursor, screen)).signals).toMatchObject([{ requestId: 'later' }]);
});

const runningTurn = { promptId: 'prompt', status: 'running' } as const;

test.each([
  [{ name: 'APIError', data: { message: 'No.', statusCode: 401 } }, 'auth'],
  [{ name: 'ProviderAuthError', data: { message: 'No.' } }, 'auth'],
  [{ name: 'APIError', data: { message: 'No.', statusCode: 503 } }, 'server'],
  [{ name: 'APIError', data: { message: 'No.', isRetryable: true } }, 'server'],
  [{ name: 'APIError', data: { message: 'You exceeded your current quota.', statusCode: 429 } }, 'usageLimit'],
  [{ name: 'ContextOverflowError', data: { message: 'No.' } }, 'other'],
  [{ name: 'MessageAbortedError', data: { message: 'Aborted.' } }, undefined],
])('%j ends the turn with the error kind %s', (error, kind) => {
  const { signals } = reconcileTurn(
    runningTurn,
    { lastMessage: Message.parse(createResponse('r1', 1, { error })) },
    NOW,
  );
  expect(signals.map((signal) => [signal.type, signal.error, signal.isInterrupted])).toEqual([
    ['turnEnded', kind && { kind, message: error.data.message }, kind ? undefined : true],
  ]);
});

test('a long retry is a usage limit after which opencode continues by itself, and a short one is part of the turn', () => {
  const reconcileRetry = (delayMs: number) =>
    reconcileTurn(
      runningTurn,
      { status: { type: 'retry', message: 'Slow down.', next: NOW + delayMs }, lastMessage: createResponse('r1', 1) },
      NOW,
    ).signals;
  expect(reconcileRetry(2000)).toEqual([]);
  expect(reconcileRetry(3_600_000)).toEqual([
    {
      type: 'turnEnded',
      error: { kind: 'usageLimit', message: 'Slow down.', resetsAt: NOW + 3_600_000, continuesByItself: true },
    },
  ]);
});

test('in any sequence of snapshots, each end has a start, and a repeated snapshot yields no signal', async () => {
  const snapshot = fc.record({
    status: fc.option(
      fc
        .record({ type: fc.constantFrom('busy', 'retry', 'idle'), next: fc.nat(2 * NOW) })
        .map(({ type, next }) => SessionStatus.parse(type === 'retry' ? { type, next } : { type })),
      { nil: undefined, freq: 2 },
    ),
    lastMessage: fc
      .record({
        role: fc.constantFrom('user', 'assistant'),
        parentID: fc.constantFrom('first', 'second'),
        time: fc.constantFrom({ created: 1 }, { created: 1, completed: 2 }),
        tokens: fc.jsonValue(),
        error: fc.oneof(fc.jsonValue(), fc.record({ name: fc.string(), data: fc.jsonValue() })),
      })
      .map((fields) => Message.parse(createResponse('r1', 1, fields))),
  });
  await fc.assert(
    fc.property(fc.array(snapshot), (snapshots) => {
      let turn;
      let isRunning = false;
      for (const each of snapshots) {
        expect(parseUsage(each.lastMessage)).toEqual([]);
        const result = reconcileTurn(turn, each, NOW);
        for (const { type } of result.signals) {
          expect(isRunning || type === 'turnStarted').toBe(true);
          isRunning = type === 'turnStarted';
        }
        turn = result.turn;
        expect(reconcileTurn(turn, each, NOW).signals).toEqual([]);
      }
    }),
    { seed: 1 },
  );
});
