import { expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('comments are kept, marked when their lines change, and sent once, as the message that was confirmed', async () => {
  const tandem = await startTestTandem();
  const task = await createReviewFixture(tandem);
  const { id } = task;
  const runCommentCommand = (...words) => tandem.runCliJson('task', 'comment', id, ...words);
  const listCommentLines = async () =>
    (await tandem.api('commentList', { id })).comments.map(({ currentLine }) => currentLine);

  writeFiles(task.cwd, { 'a.ts': 'one\r\ntwo\r\nthree\r\n', 'README.md': '# Renamed\n' });
  await runCommentCommand('./a.ts:1-2', 'Join these.');
  await runCommentCommand('a.ts:3', '为什么？');
  const { message: seen } = await runCommentCommand('README.md:1', 'Keep the title.', '--old');
  expect(await runCommentCommand('a.ts:4', 'No such line.')).toMatchObject({ error: { code: 'INVALID_INPUT' } });
  await tandem.kill();
  await tandem.start();
  expect(await listCommentLines()).toEqual([1, 3, 1]);

  writeFiles(task.cwd, { 'a.ts': 'zero\r\none\r\ntwo\r\n3\r\n', 'README.md': '# Sample\n' });
  expect(await listCommentLines()).toEqual([2, null, null]);
  await expect(tandem.api('commentSend', { id, message: seen })).rejects.toMatchObject({ code: 'COMMENTS_CHANGED' });

  const { message } = await tandem.runCliJson('task', 'comments', id, '--drop', '3');
  const sent = await Promise.allSettled([1, 2].map(() => tandem.api('commentSend', { id, message })));

  expect(sent.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
  await expect.poll(task.listPlannerPrompts).toEqual([message]);
  expect(message).toContain(
    '1. a.ts:2-3\n```\none\ntwo\n```\nJoin these.\n\n2. a.ts:3 (these lines have changed since)',
  );
  expect(await listCommentLines()).toEqual([]);
});

test('comments that cannot be sent, or would not fit in one message, are not lost', async () => {
  const tandem = await startTestTandem();
  const { id } = await tandem.createReadyTask();
  const addComment = (overrides) =>
    tandem.api('commentAdd', { id, path: 'README.md', line: 1, code: ['# Sample'], text: 'Hm.', ...overrides });

  await expect(addComment({ path: '../secret' })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  for (let count = 0; count < 15; count++) await addComment({ text: 'x'.repeat(16 * 1024) });
  await expect(addComment({ text: 'x'.repeat(16 * 1024) })).rejects.toMatchObject({ code: 'COMMENTS_FULL' });

  await tandem.api('workspaceTaskClose', { id });
  expect(await tandem.runCliJson('task', 'comments', id, '--send')).toMatchObject({ error: { code: 'TASK_CLOSED' } });
  expect((await tandem.api('commentList', { id })).comments).toHaveLength(15);
});
