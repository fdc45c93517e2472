import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createRepository, writeFiles } from '../support/temp-directory.ts';

const tandem = createSharedTandem();

async function createTaskWithFiles(name: string, files: Record<string, string>) {
  const task = await createReviewFixture(tandem, {
    project: createRepository(join(tandem.rootDirectory, name), files),
  });
  async function runRound(edits: Record<string, string>, deletedPaths: string[] = []) {
    await task.dispatch();
    writeFiles(task.cwd, edits);
    for (const path of deletedPaths) rmSync(join(task.cwd, path));
    await task.report('It failed.', 'failed');
  }
  return { ...task, runRound };
}

const listHeadings = (text: string) => text.match(/^## [^:]*: \d+/gm);

it("combines the rounds into one diff, without the user's edits or a round that was undone", async () => {
  const task = await createTaskWithFiles('combined', { 'a.txt': 'committed\n', 'shared.txt': 'one\n' });
  writeFiles(task.cwd, { 'a.txt': 'uncommitted\n', 'earlier.txt': 'not the Task\n' });
  await task.runRound({ 'a.txt': 'draft\n', 'scratch.txt': 'temporary\n', 'shared.txt': 'two\n' });
  writeFiles(task.cwd, { 'shared.txt': 'two\nthe user\n' });
  await task.runRound({ 'a.txt': 'final\n', '新.txt': 'new\n', 'shared.txt': 'three\nthe user\n' }, ['scratch.txt']);
  await task.runRound({ 'a.txt': 'mistake\n' });
  await tandem.waitUntilIdle(task.id);
  await tandem.api('undoApply', { id: task.id });

  const text = await task.callChangesTool({ scope: 'task' });
  expect(text).toContain('-uncommitted\n+final\n');
  expect(text).toContain('added 新.txt');
  expect(text).toContain('round-3 was undone');
  expect(text).not.toMatch(/draft|scratch|earlier|mistake|\+the user/);
  expect(text).toMatch(/-one\n\+two\n[^]*-two\n\+three\n/);
  expect(listHeadings(text)).toEqual([
    '## Changed by the rounds together: 2',
    '## Changed in round-1, in files that could not be combined: 1',
    '## Changed in round-2, in files that could not be combined: 1',
  ]);
});

it('orders the files by their `linguist-generated` attribute', async () => {
  const attributes = 'api/** linguist-generated\ndist/** -linguist-generated\n';
  const task = await createTaskWithFiles('attributes', { '.gitattributes': attributes });
  await task.runRound({ 'api/client.ts': 'generated();\n'.repeat(400), 'dist/own.ts': 'a\n', 'src/main.ts': 'b\n' });

  for (const scope of ['round', 'task']) {
    const paths = (await task.callChangesTool({ scope })).match(/(?<=^diff --git a\/)\S+/gm);
    expect(paths).toEqual(['dist/own.ts', 'src/main.ts', 'api/client.ts']);
  }
});
