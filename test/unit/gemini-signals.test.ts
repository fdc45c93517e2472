import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { gemini } from '../../apps/server/agents/gemini/adapter.ts';
import { endTurn, parseChatRecord, type TurnState } from '../../apps/server/agents/gemini/chat-records.ts';
import { parseResetTime } from '../../apps/server/agents/gemini/signals.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

const LAUNCHED_AT = Date.UTC(2027, 0, 9, 12);
const CWD = '/code/shop';

const { shots } = JSON.parse(
  readFileSync(new URL('../../fixtures/screens/gemini/120x36.json', import.meta.url), 'utf8'),
);
const [idleScreen, workingScreen] = ['after a turn', 'working'].map(
  (name) => shots.find((shot) => shot.name === name).screen,
);

const formatTime = (offsetMs: number) => new Date(LAUNCHED_AT + offsetMs).toISOString();
const createPrompt = (text: string) => ({ type: 'user', content: [{ text }] });
const createResponse = (id: string, content = '', fields = {}) => ({
  id,
  type: 'gemini',
  content,
  tokens: { input: 100, output: 10, cached: 30, thoughts: 5, tool: 2 },
  ...fields,
});

async function createFixture() {
  const home = createTempDirectory();
  onTestFinished(() => home.remove());
  writeFiles(home.path, { '.gemini/projects.json': JSON.stringify({ projects: { [CWD]: 'shop' } }) });
  const projectDirectory = join(home.path, '.gemini/tmp/shop');
  const logEntries: object[] = [];

  function appendRecords(name: string, ...records: object[]) {
    const path = join(projectDirectory, 'chats', name);
    mkdirSync(dirname(path), { recursive: true });
    appendFileSync(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }

  return {
    appendRecords,
    /** Returns a function that appends to the new chat. */
    startChat: (sessionId: string, offsetMs: number, ...records: object[]) => {
      const name = `session-2027-01-09T12-00-${sessionId}.jsonl`;
      appendRecords(
        name,
        { sessionId, startTime: formatTime(offsetMs) },
        createPrompt('<session_context>'),
        ...records,
      );
      return (...laterRecords: object[]) => appendRecords(name, ...laterRecords);
    },
    logCommand: (sessionId: string, message: string, offsetMs: number) => {
      logEntries.push({ sessionId, message, timestamp: formatTime(offsetMs) });
      writeFileSync(join(projectDirectory, 'logs.json'), JSON.stringify(logEntries));
    },
    /** Each read uses a new source and a serialized cursor, as after a server restart. */
    launch: async () => {
      const { args, signalConfig } = await gemini.launch({
        args: [],
        env: { GEMINI_CLI_HOME: home.path },
        cwd: CWD,
        role: 'The role.',
      });
      let cursor;
      async function readSignals(screen = idleScreen) {
        const batch = await gemini
          .signals({ config: signalConfig, cwd: CWD, launchedAt: LAUNCHED_AT })
          .read(cursor, screen);
        cursor = JSON.parse(JSON.stringify(batch.cursor));
        return batch.signals;
      }
      return { rolePrompt: createPrompt(args.at(-1)), readSignals };
    },
  };
}

const listRequestIds = (signals) => signals.flatMap(({ requestId }) => requestId ?? []);

test('two Gemini CLIs in one directory each get their own chats, after /clear too', async () => {
  const { launch, startChat, logCommand, appendRecords } = await createFixture();
  const [first, second] = [await launch(), await launch()];
  startChat('second', 100, second.rolePrompt, createResponse('second-1'));
  startChat('first', 200, first.rolePrompt, createResponse('first-1'));
  appendRecords('first/subagent.jsonl', createPrompt('Search.'), createResponse('subagent-1'));
  logCommand('first', '/clear', 1000);
  startChat('cleared', 1100, createPrompt('Go on.'), createResponse('first-2'));
  startChat('external', 1200, createPrompt('Hello.'), createResponse('external-1'));

  const firstSignals = await first.readSignals();
  expect(listRequestIds(firstSignals)).toEqual(['subagent-1', 'first-1', 'first-2']);
  expect(firstSignals).toContainEqual({ type: 'contextCleared' });
  const secondSignals = await second.readSignals();
  expect(listRequestIds(secondSignals)).toEqual(['second-1']);
  expect(secondSignals).not.toContainEqual({ type: 'contextCleared' });
  expect(await first.readSignals()).toEqual([]);
});

test("the role's turn is not reported, because Gemini CLI can restart after it, but its usage is", async () => {
  const { launch, startChat } = await createFixture();
  const { rolePrompt, readSignals } = await launch();
  startChat('untrusted', 100, rolePrompt, createResponse('r1', 'Understood.'));
  expect(await readSignals()).toMatchObject([{ requestId: 'r1' }]);
  startChat('restarted', 200, rolePrompt, createResponse('r2', 'Understood.'));
  expect(await readSignals()).toMatchObject([{ requestId: 'r2' }]);
});

test('a turn ends once its last response is written and the screen is idle', async () => {
  const { launch, startChat } = await createFixture();
  const { rolePrompt, readSignals } = await launch();
  const appendRecords = startChat('first', 100, rolePrompt, createPrompt('Fix it.'));
  expect(await readSignals(idleScreen)).toEqual([{ type: 'turnStarted' }]);

  appendRecords(createResponse('r1', '', { toolCalls: [{}] }), { type: 'user', content: [{ functionResponse: {} }] });
  expect(await readSignals(idleScreen)).toMatchObject([{ inputTokens: 102, cachedInputTokens: 30, outputTokens: 15 }]);
  appendRecords(createResponse('r2', 'Finished.'));
  expect(await readSignals(workingScreen)).toMatchObject([{ requestId: 'r2' }]);
  expect(await readSignals(idleScreen)).toEqual([{ type: 'turnEnded', lastMessage: 'Finished.' }]);
});

test('the limit menu ends the turn once, and a later response resumes it', async () => {
  const { launch, startChat } = await createFixture();
  const { rolePrompt, readSignals } = await launch();
  const appendRecords = startChat('first', 100, rolePrompt);
  const lines = ['╭──╮', '│ Usage limit reached for │', '│ gemini-2.5-flash. │', '│ /model to switch │', '╰──╯'];
  const menuScreen = { ...workingScreen, lines };

  expect((await readSignals(menuScreen)).at(-1)).toEqual({
    type: 'turnEnded',
    error: { kind: 'usageLimit', message: 'Usage limit reached for gemini-2.5-flash.' },
  });
  expect(await readSignals(menuScreen)).toEqual([]);
  appendRecords(createResponse('r1', 'Finished.'));
  expect((await readSignals()).map(({ type }) => type)).toEqual(['usage', 'turnStarted', 'turnEnded']);
});

const RATE_LIMIT_ADVICE = '\nPlease wait and try again later. To increase your limits, request a quota increase';

test.each([
  ['auth', '[API Error: {"error":{"code":401,"status":"UNAUTHENTICATED","message":"No."}}]'],
  ['auth', '[API Error: API key not valid. Please pass a valid API key. (Status: INVALID_ARGUMENT)]'],
  ['server', '[API Error: {"error":{"code":500,"message":"quota service is down"}}]'],
  ['server', '[API Error: exception TypeError: fetch failed sending request]'],
  ['server', `[API Error: Slow down.]${RATE_LIMIT_ADVICE}`],
  ['usageLimit', `[API Error: You have exhausted your daily quota on this model.]${RATE_LIMIT_ADVICE}`],
  ['other', '[API Error: An unknown error occurred.]'],
])('an error of kind %s is reported with its text: %j', (kind, message) => {
  const { state } = parseChatRecord({ type: 'error', content: message }, 0, { status: 'running' });
  expect(endTurn(state).signals).toEqual([{ type: 'turnEnded', error: { kind, message } }]);
});

test('a reset time of the next 23 hours is parsed to the end of its minute', async () => {
  const formatter = new Intl.DateTimeFormat('en-US', { hour: 'numeric', minute: '2-digit', timeZoneName: 'short' });
  await fc.assert(
    fc.property(fc.nat(23 * 3_600_000), (delayMs) => {
      const resetsAt = LAUNCHED_AT + delayMs;
      const text = `Access resets at ${formatter.format(resetsAt).replaceAll(/\s/g, ' ')}.`;
      expect(parseResetTime(text, LAUNCHED_AT)).toBe(resetsAt - (resetsAt % 60_000) + 60_000);
    }),
    { seed: 1 },
  );
  expect(parseResetTime('Access resets at 3:45 PM XYZ.', LAUNCHED_AT)).toBeUndefined();
});

test('any sequence of records yields only valid figures, and no turn ends before it has started', async () => {
  const figure = fc.oneof(fc.nat(), fc.jsonValue());
  const record = fc.oneof(
    fc.jsonValue(),
    fc.record({
      id: fc.string(),
      type: fc.constantFrom('user', 'gemini', 'error', 'info'),
      content: fc.oneof(fc.string(), fc.constant('Request cancelled.'), fc.jsonValue()),
      tokens: fc.record({ input: figure, output: figure }),
    }),
  );
  await fc.assert(
    fc.property(fc.array(record, { size: 'medium' }), (records) => {
      let state: TurnState = { status: 'idle' };
      let isRunning = false;
      for (const each of records) {
        const parsed = parseChatRecord(each, 0, state);
        const ended = endTurn(parsed.state);
        state = ended.state;
        for (const signal of [...parsed.signals, ...ended.signals]) {
          if (signal.type === 'usage')
            expect(
              [signal.inputTokens, signal.outputTokens].every((count) => Number.isInteger(count) && count >= 0),
            ).toBe(true);
          else if (signal.type === 'turnEnded') expect(isRunning).toBe(true);
          if (signal.type !== 'usage') isRunning = signal.type === 'turnStarted';
        }
      }
    }),
    { seed: 1 },
  );
});
