import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { checkRecord, getCodexHome, findByPrefix } from '../../apps/server/agents/codex/rollouts.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

describe('the records that the real Codex wrote', () => {
  const getFixtureCodexHome = (version) => join(import.meta.dirname, '../../fixtures/records', version);

  test.each([
    ['0.163.0', 'rewound Conversation', '01a2d71f-4159-7881-8aad-45e9b4963aee', 'valid'],
    ['0.163.0', 'fork', '01a2d71f-7f4d-7891-8efc-bc9f52dc465c', 'valid'],
    ['0.163.0', 'subagent', '01a2d71f-44d3-7db1-8595-c623ee6f2c0a', 'notPrimary'],
    ['0.163.0', "rewind's own id", '01a2d71f-5834-7272-993e-2057cece7110', 'missing'],
    ['0.177.4', 'rewound Conversation', '01a2d71f-41c3-7ff1-a213-cf03dca99d9c', 'valid'],
    ['0.177.4', 'compressed fork', '01a2d71f-7fc1-7031-ad2b-066ee2202ea5', 'valid'],
    ['0.177.4', 'Conversation run through the daemon', '01a2d71f-e932-74d1-9bc3-2e16f9d00144', 'valid'],
    ['0.177.4', 'subagent', '01a2d71f-4553-7422-b9c2-041c558d819c', 'notPrimary'],
    ['0.177.4', 'side chat', '01a2d71f-8796-7a22-8a2e-488a1d688a0a', 'notPrimary'],
  ])('%s: a %s (%s) is %s', async (version, _, id, verdict) => {
    expect(await checkRecord({ home: getFixtureCodexHome(version), id, cwd: '/projects/sample' })).toBe(verdict);

    const otherLocation = verdict === 'valid' ? 'wrongProject' : verdict;
    expect(await checkRecord({ home: getFixtureCodexHome(version), id, cwd: '/projects/copy' })).toBe(otherLocation);
  });
});

describe('a Codex home', () => {
  const id = '01a2d6e2-bcea-79a1-a3c3-8c3751234567';
  const prefix = id.slice(0, 29);
  const original = `sessions/2027/01/02/rollout-2027-01-02T10-00-00-${id}.jsonl`;
  const createRewindPath = () => `sessions/2028/03/04/rollout-2028-03-04T10-00-00-${id}_${randomUUID()}.jsonl`;

  let tempDirectory, home, cwd;
  beforeEach(() => {
    tempDirectory = createTempDirectory();
    home = join(tempDirectory.path, 'codex');
    cwd = join(tempDirectory.path, '项目 one');
    mkdirSync(cwd);
  });
  afterEach(() => tempDirectory.remove());

  const createRollout = (changes = {}) =>
    `${JSON.stringify({ type: 'session_meta', payload: { id, cwd, source: 'cli', thread_source: 'user', ...changes } })}\n{}\n`;

  function verifyFiles(files) {
    writeFiles(home, files);
    return checkRecord({ home, id, cwd });
  }

  test('that does not exist has no records', async () => {
    expect(await verifyFiles({})).toBe('missing');
    expect(await findByPrefix({ home, prefix })).toBeUndefined();
  });

  test('has the archived records too', async () => {
    expect(await verifyFiles({ [`archived_sessions/rollout-2027-01-02T10-00-00-${id}.jsonl`]: createRollout() })).toBe(
      'valid',
    );
  });

  test('may have several files for one Conversation, in any directories', async () => {
    expect(
      await verifyFiles({
        [original]: createRollout(),
        [createRewindPath()]: createRollout(),
        [createRewindPath()]: createRollout(),
      }),
    ).toBe('valid');
    expect(await findByPrefix({ home, prefix })).toBe(id);
  });

  test.each([
    ['the folder', { cwd: '/somewhere/else' }],
    ['the id', { id: randomUUID() }],
    ['being primary', { thread_source: 'tui_side_chat' }],
  ])('is ambiguous when two files disagree about %s', async (_, changes) => {
    expect(await verifyFiles({ [original]: createRollout(), [createRewindPath()]: createRollout(changes) })).toBe(
      'ambiguous',
    );
  });

  test.each([
    ['codex exec', { source: 'exec' }],
    ['an editor', { source: 'vscode', originator: 'codex_vscode' }],
  ])('has no primary Conversation in a record of %s', async (_, changes) => {
    expect(await verifyFiles({ [original]: createRollout(changes) })).toBe('notPrimary');
  });

  test('compares directories by their canonical paths', async () => {
    const link = join(tempDirectory.path, 'link');
    symlinkSync(cwd, link);
    expect(await verifyFiles({ [original]: createRollout({ cwd: `${link}/` }) })).toBe('valid');
    expect(await checkRecord({ home, id, cwd: link })).toBe('valid');
  });

  test("does not resolve a record's relative directory against our own", async () => {
    writeFiles(home, { [original]: createRollout({ cwd: '.' }) });
    expect(await checkRecord({ home, id, cwd: process.cwd() })).toBe('wrongProject');
  });

  test('is read to the end of a long first line, and no further than the limit', async () => {
    expect(await verifyFiles({ [original]: createRollout({ base_instructions: '长'.repeat(300_000) }) })).toBe('valid');
    expect(await verifyFiles({ [original]: createRollout({ base_instructions: 'x'.repeat(5_000_000) }) })).toBe(
      'unreadable',
    );
  });

  test('has no record yet while its file is still empty', async () => {
    expect(await verifyFiles({ [original]: '' })).toBe('missing');
  });

  test('is unreadable with a record of an unknown format, unless a valid file also exists', async () => {
    expect(await verifyFiles({ [createRewindPath()]: '{"format":2}\n' })).toBe('unreadable');
    expect(await verifyFiles({ [original]: createRollout() })).toBe('valid');
  });

  test('gives a verdict on any bytes, compressed or not', async () => {
    await fc.assert(
      fc.property(fc.uint8Array(), async (bytes) => {
        const zstdMagic = Buffer.from('28b52ffd', 'hex');
        const files = { [original]: Buffer.from(bytes), [`${original}.zst`]: Buffer.concat([zstdMagic, bytes]) };
        expect(['missing', 'unreadable']).toContain(await verifyFiles(files));
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  test("gives no id for a title's prefix that two Conversations share", async () => {
    writeFiles(home, { [original]: createRollout(), [original.replace(id, `${prefix}abcdef0`)]: createRollout() });
    expect(await findByPrefix({ home, prefix })).toBeUndefined();
  });

  test('finds a record among thousands of newer ones', async () => {
    const others = Array.from({ length: 3000 }, (_, index) => [
      `sessions/2029/05/${10 + (index % 20)}/rollout-2029-05-10T10-00-00-${randomUUID()}.jsonl`,
      '',
    ]);
    expect(await verifyFiles({ ...Object.fromEntries(others), [original]: createRollout() })).toBe('valid');
  });
});

test("the Codex home is the launch's CODEX_HOME, else .codex in the launch's HOME", () => {
  expect(getCodexHome({ CODEX_HOME: '/data/codex', HOME: '/home/one' }, '/project')).toBe('/data/codex');
  expect(getCodexHome({ CODEX_HOME: '.local', HOME: '/home/one' }, '/project')).toBe('/project/.local');
  expect(getCodexHome({ CODEX_HOME: '', HOME: '/home/one' }, '/project')).toBe('/home/one/.codex');
});
