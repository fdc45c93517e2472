import { expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

const source = 'function a() {\n  return null;\n}\nfunction b() {\n  return null;\n}\n';

test('a comment on the first of two equal lines follows that line, and is marked when it is edited', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const { id } = task;
  const listLines = async () =>
    (await tandem.api('commentList', { id })).comments.map(({ currentLine }) => currentLine);

  await task.dispatch();
  writeFiles(task.cwd, { 'a.ts': source, 'menu.txt': Buffer.from('caf\xe9\n', 'latin1') });
  await task.report();
  await tandem.runCliJson('task', 'comment', id, 'a.ts:2', 'On the working tree.');
  await tandem.runCliJson('task', 'comment', id, 'menu.txt:1', 'On a Latin-1 line.');
  writeFiles(task.cwd, { 'a.ts': `// Header\n${source}` });
  await tandem.runCliJson('task', 'comment', id, 'a.ts:2', 'On a round that the file has moved past.', '--round', '1');
  expect(await listLines()).toEqual([3, 1, 3]);

  writeFiles(task.cwd, { 'a.ts': source.replace('null', '1'), 'menu.txt': Buffer.from('caf\xe8\n', 'latin1') });
  expect(await listLines()).toEqual([null, null, null]);
  expect((await tandem.api('commentList', { id })).message).toContain('1. a.ts:2 (these lines have changed since)');
});
