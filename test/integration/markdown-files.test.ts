import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

test('the Markdown export says which files were deleted and renamed', async () => {
  const tandem = await startTestTandem();
  writeFiles(tandem.repository, { 'obsolete.txt': 'obsolete\n' });
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  rmSync(join(task.cwd, 'obsolete.txt'));
  renameSync(join(task.cwd, 'README.md'), join(task.cwd, 'index.md'));
  await task.report();

  expect((await tandem.api('workspaceTaskMarkdown', { id: task.id })).text).toContain(
    '- `index.md` (renamed from `README.md`)\n- `obsolete.txt` (deleted)\n',
  );
});
