import { appendFileSync, mkdirSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect } from 'vitest';
import { claude } from '../../apps/server/agents/claude/adapter.ts';
import { getHookLogPath } from '../../apps/server/agents/claude/hooks.ts';
import { listProcesses } from '../../apps/shared/node/process-table.ts';
import { buildInstructionPrompt, getRoleRules } from '../../apps/shared/prompts/prompts.ts';
import { CALL_WAIT_TIMEOUT_MS, recordVerdicts } from '../../machines/vocabulary.ts';
import { test } from '../support/repository.ts';
import { writeFiles } from '../support/temp-directory.ts';

const conversations = claude.conversation!;

const createId = (index: number) => `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;
const ID = createId(1);
const SETTING = { type: 'mode', mode: 'normal' };

const createPrompt = (fields = {}, content = 'Fix the login') => ({
  type: 'user',
  turnOrigin: 'human',
  message: { content },
  isSidechain: false,
  entrypoint: 'cli',
  cwd: '/shop',
  sessionId: ID,
  ...fields,
});
const toLines = (records: unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

function writeTranscript(home: string, records: unknown[] | string, { id = ID, project = '-shop' } = {}) {
  const name = `projects/${project}/${id}.jsonl`;
  writeFiles(home, { [name]: typeof records === 'string' ? records : toLines(records) });
  return join(home, name);
}

describe("Claude Code's transcripts", () => {
  const longLine = { type: 'attachment', text: 'x'.repeat(200_000) };

  test.for([
    ['a primary Conversation', [SETTING, createPrompt()], 'valid'],
    ['a first message after a long line', [SETTING, longLine, createPrompt()], 'valid'],
    ['a first prompt of 5 MB', [createPrompt({}, 'x'.repeat(5e6)), createPrompt()], 'valid'],
    ['a later change of the shell directory', [createPrompt(), createPrompt({ cwd: '/shop/src' })], 'valid'],
    ['/cd out of the directory', [createPrompt(), { type: 'relocated', relocatedCwd: '/other' }], 'valid'],
    ['/cd into the directory', [createPrompt({ cwd: '/other' }), longLine, { relocatedCwd: '/shop' }], 'valid'],
    ['a directory with the same encoding', [createPrompt({ cwd: '_shop' })], 'wrongProject'],
    ['a subagent', [createPrompt({ isSidechain: true })], 'notPrimary'],
    ['claude --print', [createPrompt({ entrypoint: 'sdk-cli' })], 'notPrimary'],
    ["another Conversation's file", [createPrompt({ sessionId: createId(2) })], 'ambiguous'],
    ['no message', [SETTING], 'missing'],
    ['an empty file', '', 'missing'],
    ['an unknown format', 'version 9\n', 'unreadable'],
    ['a message of an unknown shape', [{ type: 'user', message: {} }], 'unreadable'],
  ])('the verdict for %s', async ([, records, expected], { tempDirectory: home }) => {
    writeTranscript(home, records);
    expect(await conversations.checkRecord({ home, id: ID, cwd: '/shop' })).toBe(expected);
  });

  test('are found in any project and through a symbolic link, and must agree', async ({ tempDirectory: home }) => {
    const [cwd, link] = [join(home, 'shop'), join(home, 'link')];
    mkdirSync(cwd);
    symlinkSync(cwd, link);
    expect(await conversations.checkRecord({ home, id: ID, cwd })).toBe('missing');

    writeTranscript(home, [createPrompt({ cwd: link })], { project: 'first' });
    writeTranscript(home, 'corrupt\n', { project: 'second' });
    expect([
      await conversations.checkRecord({ home, id: ID, cwd }),
      await conversations.findDirectory({ home, id: ID }),
    ]).toEqual(['valid', link]);

    writeTranscript(home, [createPrompt()], { project: 'second' });
    expect(await conversations.checkRecord({ home, id: ID, cwd })).toBe('ambiguous');
  });

  test('yield a verdict and a list for any content', async ({ tempDirectory: home }) => {
    const keys = [...Object.keys(createPrompt()), 'relocatedCwd', 'customTitle', 'aiTitle'];
    const record = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue(), { maxKeys: 2 }).map(createPrompt);
    const property = fc.asyncProperty(fc.array(fc.oneof(record, fc.jsonValue())), async (records) => {
      writeTranscript(home, records);
      const verdict = await conversations.checkRecord({ home, id: ID, cwd: '/shop' });
      expect(recordVerdicts).toContain(verdict);
      const summaries = await conversations.list({ home, directory: '/shop', limit: 1 });
      if (summaries.length > 0) expect(['valid', 'wrongProject']).toContain(verdict);
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  test('are listed newest first, with subdirectories and without siblings', async ({ tempDirectory: home }) => {
    const transcripts: [object, object[]][] = [
      [{}, [{ aiTitle: 'Beyond the limit' }]],
      [{}, [{ customTitle: 'Mine' }, longLine, { aiTitle: 'Generated' }]],
      [{ cwd: '/shop/app' }, [longLine, { aiTitle: 'Generated' }]],
      [{ cwd: '/shop-copy' }, []],
      [{ entrypoint: 'sdk-cli' }, []],
      [{ message: { content: '\n\n<pasted_content id="1">\nPasted\nmore' } }, []],
    ];
    for (const [index, [fields, records]] of transcripts.entries()) {
      const prompt = createPrompt({ ...fields, sessionId: createId(index) });
      const location = { id: prompt.sessionId, project: prompt.cwd.replaceAll('/', '-') };
      utimesSync(writeTranscript(home, [prompt, ...records], location), index, index);
    }

    expect(await conversations.list({ home, directory: '/shop', limit: 3 })).toEqual([
      { id: createId(5), title: 'Pasted', updatedAt: 5000, directory: '/shop' },
      { id: createId(2), title: 'Generated', updatedAt: 2000, directory: '/shop/app' },
      { id: createId(1), title: 'Mine', updatedAt: 1000, directory: '/shop' },
    ]);
  });

  test('of executors are not listed, whoever wrote the first prompt', async ({ tempDirectory: home }) => {
    const round = `<pasted_content id="1">\n${buildInstructionPrompt('en', 'round-1', 'Fix it.', 'mcp')}`;
    const createRole = (slot) => ({
      attachment: { addedBlocks: [`## tandem\n${getRoleRules('zh-CN', slot, 'mcp')}`] },
    });
    for (const [index, [prompt, ...records]] of [
      ['Plan it', createRole('planner')],
      [round, { aiTitle: 'Generated' }],
      ['Hello', createRole('executor')],
    ].entries()) {
      const id = createId(index);
      writeTranscript(home, [createPrompt({ sessionId: id }, prompt), ...records], { id });
    }
    expect(await conversations.list({ home, directory: '/shop', limit: 50 })).toMatchObject([{ title: 'Plan it' }]);
  });

  test('beyond the 2,000 latest are examined again once they get a prompt', async ({ tempDirectory: home }) => {
    const paths = Array.from({ length: 2001 }, (_, index) => {
      const path = writeTranscript(home, [createPrompt({ sessionId: createId(index) })], { id: createId(index) });
      utimesSync(path, index, index);
      return path;
    });
    const findLatestId = async () => (await conversations.list({ home, directory: '/shop', limit: 1 }))[0].id;
    expect(await findLatestId()).toBe(createId(2000));

    utimesSync(paths[0], 3000, 3000);
    writeFiles(home, { 'history.jsonl': toLines([{ sessionId: createId(0) }]) });
    expect(await findLatestId()).toBe(createId(0));
  });

  test('are followed across /cd, and nominated only for a planner', async ({ tempDirectory: home }) => {
    const context = { sessionDirectory: home, cwd: '/shop', launchedAt: 0, requestRead() {} };
    const planner = claude.signals!({ ...context, config: { home, conversation: ID } });
    const logPrompt = (path: string) =>
      appendFileSync(getHookLogPath(home), toLines([{ source: 'prompt', transcript_path: path }]));
    const turnSignals = [{ type: 'turnStarted' }, { type: 'conversationOpen', id: ID }];

    const path = writeTranscript(home, [createPrompt()]);
    logPrompt(path);
    const { signals, cursor } = await planner.read(undefined, undefined);
    expect(signals).toEqual(turnSignals);
    const executor = claude.signals!({ ...context, config: {} });
    expect((await executor.read(undefined, undefined)).signals).toEqual([{ type: 'turnStarted' }]);

    const movedPath = path.replace('-shop', '-other');
    renameSync(dirname(path), dirname(movedPath));
    appendFileSync(movedPath, toLines([createPrompt()]));
    logPrompt(movedPath);
    expect((await planner.read(cursor, undefined)).signals).toEqual(turnSignals);
  });
});

describe('Claude Code as planner', () => {
  test("a call's origin is the hook's record, once, and otherwise the environment", async ({ tempDirectory }) => {
    writeFiles(tempDirectory, { 'calls/toolu_1.json': JSON.stringify({ session_id: createId(2) }) });
    const call = { toolUseId: 'toolu_1', idVariables: { CLAUDE_CODE_SESSION_ID: ID } };
    expect([
      await conversations.identifyCaller(call, tempDirectory),
      await conversations.identifyCaller(call, tempDirectory),
    ]).toEqual([createId(2), ID]);
  });

  test("a switch is read from this launch's registry entry, with no hook", async ({ tempDirectory: home }) => {
    const writeEntry = (pid: number, sessionId: string, startedAt: number) =>
      writeFiles(home, { [`sessions/${pid}.json`]: JSON.stringify({ pid, sessionId, startedAt }) });
    const context = { sessionDirectory: home, cwd: '/shop', launchedAt: 10, requestRead() {} };
    const source = claude.signals!({ ...context, config: { home, conversation: ID } });
    writeEntry(1, ID, 5);
    writeEntry(2, ID, 20);
    const { cursor } = await source.read(undefined, undefined);

    writeEntry(1, createId(3), 5);
    expect((await source.read(cursor, undefined)).signals).toEqual([]);
    writeEntry(2, createId(2), 20);
    expect((await source.read(cursor, undefined)).signals).toEqual([{ type: 'conversationOpen', id: createId(2) }]);
  });

  test('a registry entry whose pid was reused has no owner', async ({ tempDirectory: home }) => {
    const { pid, start } = (await listProcesses()).find((entry) => entry.pid === process.pid)!;
    const listOwners = (fields: object) => {
      writeFiles(home, { [`sessions/${pid}.json`]: JSON.stringify({ pid, sessionId: ID, ...fields }) });
      return conversations.listOwnerProcesses!({ home, id: ID });
    };
    expect(await listOwners({ startedAt: Date.now(), procStart: start.split(':').at(-1) })).toMatchObject([{ pid }]);
    expect(await listOwners({ startedAt: 0, procStart: '0' })).toEqual([]);
  });

  test('a repeated launch keeps its id, and a call stays in the foreground while it waits', async ({
    tempDirectory,
  }) => {
    const helper = { command: 'node', args: [], variables: [] };
    const request = { command: 'claude', args: [], env: {}, cwd: '/shop', helper, sessionDirectory: tempDirectory };
    const launch = await claude.launch({ ...request, isPlanner: true });

    expect(await claude.launch({ ...request, isPlanner: true })).toEqual(launch);
    expect(launch.args.slice(-2)).toEqual(['--session-id', launch.signalConfig.conversation]);
    expect(Number(launch.env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS)).toBeGreaterThan(CALL_WAIT_TIMEOUT_MS);
  });

  test.for([
    ['--model opus --add-dir one two --verbose', undefined],
    ['--session-id x', '--session-id'],
    ['--fork-session', '--fork-session'],
    ['--model opus hello', 'hello'],
    ['--model=opus hello', 'hello'],
    ['--verbose hello', 'hello'],
    ['--add-dir one --', '--'],
    ['attach', 'attach'],
  ])('the arguments "%s" have the rejected option %s, which an executor may use', ([line, expected]) => {
    const findOption = (isPlanner: boolean) =>
      claude.findRejectedOption!(line.split(' '), { command: '/bin/claude', isPlanner })?.option;
    expect([findOption(true), findOption(false)]).toEqual([expected, undefined]);
  });

  test("another command's positional arguments are accepted", () => {
    expect(
      claude.findRejectedOption!(['@anthropic-ai/claude-code'], { command: 'npx', isPlanner: true }),
    ).toBeUndefined();
  });
});
