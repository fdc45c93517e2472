import { appendFileSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zstdCompressSync } from 'node:zlib';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { generateThreadId, RolloutStore, type Thread } from '../../apps/demo/agents/codex-rollouts.ts';
import { listConversations } from '../../apps/server/agents/codex/list.ts';
import { createOptionSetter } from '../../apps/server/agents/options.ts';
import { resolveMovedPath } from '../../apps/server/projects/former-paths.ts';
import { buildRolePrompt } from '../../apps/shared/prompts/prompts.ts';
import { writeThreadIndex } from '../support/codex-index.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

function createHome() {
  const { path: home, remove } = createTempDirectory();
  onTestFinished(remove);
  let seconds = 0;
  return {
    home,
    /** Each Conversation is more recently updated than the one before. */
    addThread: (cwd: string, { prompts = [], ...thread }: Partial<Thread> & { prompts?: string[] } = {}) => {
      const id = generateThreadId();
      const path = new RolloutStore(home).create({ id, cwd, ...thread });
      for (const text of prompts)
        appendFileSync(path, `${JSON.stringify({ payload: { role: 'user', content: [{ text }] } })}\n`);
      utimesSync(path, ++seconds, seconds);
      return { id, cwd, path };
    },
    listConversations: (directory: string, limit = 50) => listConversations({ home, directory, limit }),
  };
}

test("the list joins Codex's index and the files that it lacks, with primary Conversations only", async () => {
  const { home, addThread, listConversations } = createHome();
  const [named, archived, sibling, deleted] = ['/shop', '/shop', '/shop-2', '/shop'].map((cwd) => addThread(cwd));
  const subagent = addThread('/shop', { kind: 'subagent' });
  writeThreadIndex(home, [{ ...named, name: 'Name' }, { ...archived, archived: true }, sibling, deleted, subagent]);
  rmSync(deleted.path);

  const prompted = addThread('/shop/app', { prompts: ['<environment_context>', '# AGENTS.md', 'Fix the login'] });
  const renamed = addThread('/shop');
  writeFileSync(join(home, 'session_index.jsonl'), JSON.stringify({ id: renamed.id, thread_name: 'Renamed' }));
  addThread('/shop', { kind: 'sideChat' });
  addThread('/shop', { prompts: [buildRolePrompt('en', 'executor', 'mcp')] });
  const compressed = addThread('/shop');
  writeFileSync(`${compressed.path}.zst`, zstdCompressSync(readFileSync(compressed.path)));
  rmSync(compressed.path);

  expect(await listConversations('/shop')).toMatchObject([
    { id: compressed.id, title: null },
    { id: renamed.id, title: 'Renamed' },
    { id: prompted.id, title: 'Fix the login', directory: '/shop/app' },
    { id: named.id, title: 'Name', updatedAt: 1000 },
  ]);
  expect(await listConversations('/shop', 1)).toMatchObject([{ id: compressed.id }]);
});

test('a damaged index is ignored, and a file that was still empty is read again', async () => {
  const { home, addThread, listConversations } = createHome();
  writeFileSync(join(home, 'state_5.sqlite'), 'not a database');
  const { id, path } = addThread('/shop');
  const header = readFileSync(path);
  writeFileSync(path, '');
  expect(await listConversations('/shop')).toEqual([]);
  writeFileSync(path, header);
  expect(await listConversations('/shop')).toMatchObject([{ id }]);
});

test('a Conversation is found whatever characters its directory has', async () => {
  const { addThread, listConversations } = createHome();
  const property = fc.asyncProperty(fc.string({ unit: 'grapheme', minLength: 1 }), async (name) => {
    const { id, cwd } = addThread(`/"cwd":\\${name}`);
    expect(await listConversations(cwd)).toContainEqual(expect.objectContaining({ id, directory: cwd }));
  });
  await fc.assert(property, { seed: 20, numRuns: 30 });
});

test("a Task's model replaces the one in the arguments, and stays one argument", async () => {
  const setModel = createOptionSetter('--model', '-m');
  const spellings = [['--model', 'old'], ['--model=old'], ['-m', 'old'], ['-mold'], []];
  const property = fc.asyncProperty(fc.constantFrom(...spellings), fc.string(), async (spelling, value) => {
    expect(setModel(['cli.js', ...spelling, '--mini'], value)).toEqual(['cli.js', '--mini', `--model=${value}`]);
  });
  await fc.assert(property, { seed: 20 });
});

test.each([
  ['/absent/new', '/absent/old', '/absent/old/app', '/absent/new/app'],
  ['/absent/new', '/absent/old', '/absent/old-2/app', '/absent/old-2/app'],
  ['/absent/old/inner', '/absent/old', '/absent/old/inner/app', '/absent/old/inner/app'],
  ['/absent/new', '/absent/new/inner', '/absent/new/inner/app', '/absent/new/app'],
])('for a Project at %s that was at %s, %s is now %s', (path, formerPath, recorded, expected) => {
  expect(resolveMovedPath({ path, formerPaths: [formerPath] }, recorded)).toBe(expected);
});
