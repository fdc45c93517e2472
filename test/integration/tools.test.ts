import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { createReadyPair } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();

const KIB = 1024;
const toolsOf = {
  planner: ['dispatch', 'delegate', 'review', 'cancel', 'finish', 'undo', 'answer', 'status', 'changes'],
  executor: ['report', 'ask', 'status', 'changes'],
};

async function createMcpClient({ CODEX_THREAD_ID: threadId, ...env }) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [getBuiltFilePath('workspace-message.js'), 'mcp'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  onTestFinished(() => client.close());

  async function callTool(name, input = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input, _meta: { threadId } });
    return { isError, text: content[0].text };
  }
  return { client, call: callTool };
}

describe('as an MCP server', () => {
  test('each slot sees only its own tools and its own role, and a refusal says what to do instead', async () => {
    const pair = await createReadyPair(tandem);
    const [planner, executor] = await Promise.all(
      ['planner', 'executor'].map((slot) => createMcpClient(pair.getCredentials(slot))),
    );

    for (const [slot, { client }] of Object.entries({ planner, executor })) {
      expect(client.getServerVersion().name).toBe('tandem');
      expect(client.getInstructions()).toContain(`You are the ${slot}`);
      expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(toolsOf[slot]);
    }
    await expect(executor.call('dispatch', { instruction: 'Work.' })).rejects.toThrow(/dispatch/);

    expect(await planner.call('dispatch', { instruction: 'Work.' })).toEqual({
      isError: false,
      text: expect.stringMatching(/^round-1 is SENT, at Revision 1\. End your turn/),
    });
    expect(await planner.call('dispatch', { instruction: 'More.' })).toEqual({
      isError: true,
      text: expect.stringMatching(/^ROUND_OPEN: .*end your turn and wait for the notice/),
    });
    expect((await executor.call('report', { round: 'round-1', status: 'finished' })).text).toMatch(
      /^INVALID_INPUT: status/,
    );
    expect((await planner.call('dispatch', { instruction: 'x'.repeat(3000 * KIB) })).text).toMatch(/^TOO_LARGE/);

    await executor.call('report', { round: 'round-1', status: 'done', summary: 'Added it.' });
    expect((await planner.call('changes')).text).toContain('Added it.');
    expect((await planner.call('review', { round: 'round-1', verdict: 'approved' })).text).toMatch(
      /^round-1 is APPROVED/,
    );
  });

  test('a long status comes in pages that Codex does not cut', async () => {
    const pair = await createReadyPair(tandem);
    const instruction = '界'.repeat(5000);
    await pair.runTool('planner', 'dispatch', { instruction });

    const { call } = await createMcpClient({ TANDEM_HOME: tandem.dataDirectory, ...pair.getCredentials('planner') });
    const pages = [(await call('status')).text, (await call('status', { page: 2 })).text];
    expect(pages[0]).toMatch(/Call status with page 2 for the next\.\]$/);
    expect(pages.filter((page) => Buffer.byteLength(page) > 12_000)).toEqual([]);
    const whole = pages.map((page) => page.replace(/\n\[Page .*$/, '')).join('');
    expect(JSON.parse(whole).round.instruction).toBe(instruction);
  });

  test('outside a Task, each call says that the claims are missing', async () => {
    const { call } = await createMcpClient({ TANDEM_HOME: tandem.dataDirectory });
    expect(await call('status')).toEqual({
      isError: true,
      text: expect.stringMatching(/^CLAIMS_MISSING: TANDEM_TASK/),
    });
  });
});

describe('from a shell', () => {
  test.each(Object.entries(toolsOf))("the %s's help lists only its own tools", async (slot, tools) => {
    const { stdout } = await tandem.runHelper(['--help'], { env: { TANDEM_SLOT: slot } });
    expect([...stdout.matchAll(/^ {2}(\w+):/gm)].map(([, name]) => name)).toEqual(tools);
  });

  test('arguments are taken as models write them, and a wrong one is named', async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    const runHelper = (slot, args, input) => tandem.runHelper(args, { env: pair.getCredentials(slot), input });

    const invalidInputs = [
      [['report', '--round', 'round-1'], /^INVALID_INPUT: status/],
      [['report', '--round', 'round-1', '--status', 'done', '--sumary', 'x'], /^INVALID_INPUT: .*sumary/],
      [['report', 'round-1', 'done'], /^INVALID_INPUT: "round-1" is not an option/],
      [['deploy'], /^INVALID_INPUT: tool/],
    ];
    for (const [args, message] of invalidInputs) {
      expect(await runHelper('executor', args)).toEqual({
        code: 1,
        stdout: '',
        stderr: expect.stringMatching(message),
      });
    }

    const summary = '- 修复了 `a` and "$b"\n- a NUL: \0 and more\n';
    expect(await runHelper('executor', ['report', '--round= Round-1', '--status', 'DONE'], summary)).toMatchObject({
      code: 0,
    });
    await runHelper('planner', [
      'review',
      '--round',
      'round-1',
      '--verdict',
      'Changes requested',
      '--summary',
      '- a list',
    ]);
    expect((await pair.runTool('planner', 'status')).round).toMatchObject({
      status: 'CHANGES_REQUESTED',
      report: { summary },
      verdict: { summary: '- a list' },
    });
  });

  test('an instruction may be 256 KiB and a summary 16 KiB, counted in bytes, and more is refused, never cut', async () => {
    const pair = await createReadyPair(tandem);
    await pair.runAction('Pause');
    const sendDispatch = (instruction) => pair.runTool('planner', 'dispatch', { instruction });
    const [instruction, summary] = ['\x01'.repeat(256 * KIB), `${'字'.repeat(5461)}.`];

    const errors = [
      await sendDispatch(`${instruction}.`),
      await sendDispatch('x'.repeat(8000 * KIB)),
      await sendDispatch(' \n'),
    ];
    expect(errors).toEqual(['TOO_LARGE', 'TOO_LARGE', 'INVALID_INPUT']);
    await sendDispatch(instruction);
    expect(await pair.report('done', { summary: `${summary}.` })).toBe('TOO_LARGE');
    await pair.report('done', { summary });
    expect(await pair.review('approved', { summary: `${summary}.` })).toBe('TOO_LARGE');

    const [round] = (await tandem.api('roundList', { id: pair.id })).items;
    expect([round.instruction === instruction, round.report.summary]).toEqual([true, summary]);
  });
});

describe('claims', () => {
  test("are refused when one is missing, is not the Session's, or is for the other slot", async () => {
    const [pair, neighbour] = await Promise.all([createReadyPair(tandem), createReadyPair(tandem)]);
    await pair.dispatch();
    const sendReport = (env) => pair.runTool('executor', 'report', { round: 'round-1', status: 'done' }, env);

    for (const name of ['TASK', 'SLOT', 'SESSION', 'GENERATION', 'SECRET']) {
      expect([name, await sendReport({ [`TANDEM_${name}`]: undefined })]).toEqual([name, 'CLAIMS_MISSING']);
    }
    const wrong = [
      { TANDEM_SECRET: 'guess' },
      { TANDEM_SECRET: pair.getCredentials('planner').TANDEM_SECRET },
      { TANDEM_GENERATION: '2' },
      { TANDEM_SLOT: 'planner' },
      { ...neighbour.getCredentials('executor'), TANDEM_TASK: pair.id },
    ];
    for (const env of wrong) expect([env, await sendReport(env)]).toEqual([env, 'CLAIMS_STALE']);

    expect([
      await sendReport(pair.getCredentials('planner')),
      await pair.runTool('executor', 'dispatch', { instruction: 'Work.' }),
      await pair.runTool('executor', 'review', { round: 'round-1', verdict: 'approved' }),
      await pair.runTool('executor', 'cancel', { round: 'round-1' }),
    ]).toEqual(Array(4).fill('CLAIMS_WRONG_SLOT'));
    expect(await pair.getTask()).toMatchObject({ revision: 1, round: { status: 'SENT' } });
  });

  test('of an earlier generation, a closed Task and an archived Task can neither write nor read', async () => {
    const pair = await createReadyPair(tandem);
    await pair.dispatch();
    const old = pair.getCredentials('executor');
    const attemptToolCalls = async () => [
      await pair.runTool('executor', 'report', { round: 'round-1', status: 'done' }, old),
      await pair.runTool('executor', 'status', {}, old),
    ];

    await pair.runAction('Close');
    expect(await attemptToolCalls()).toEqual(['TASK_CLOSED', 'TASK_CLOSED']);
    await pair.runAction('Resume');
    expect(await attemptToolCalls()).toEqual(['CLAIMS_STALE', 'CLAIMS_STALE']);
    await pair.runAction('Archive');
    expect(await attemptToolCalls()).toEqual(['TASK_ARCHIVED', 'TASK_ARCHIVED']);
    expect((await pair.getTask()).revision).toBe(1);
  });
});
