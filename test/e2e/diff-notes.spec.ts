import { MAX_SEARCHED_DIRECTORIES } from '../../apps/server/git/limits.ts';
import { expect, openPanel, test } from '../support/browser.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { runShell } from '../support/shell-rounds.ts';

test('a round names pulled commits and a partly searched directory', async ({ page, tandem, open }) => {
  runShell(
    tandem.repository,
    `git clone --quiet . ../upstream; echo cache > .git/info/exclude
    mkdir cache; (cd cache; mkdir $(seq ${MAX_SEARCHED_DIRECTORIES + 1}))
    cd ../upstream; echo one > upstream.txt; git add .
    git commit --quiet --message=Work --author='Ada <ada@example.invalid>'`,
  );
  const task = await createReviewFixture(tandem);
  await task.dispatch();
  runShell(tandem.repository, 'git pull --quiet --rebase ../upstream');
  await task.report();

  await open(`/tasks/${task.id}`);
  const panel = await openPanel(page, 'Rounds');
  await expect(panel).toContainText('commits by "Ada". Their edits are in this diff, in "upstream.txt".');
  await expect(panel).toContainText('stopped at its limit in the ignored "cache/".');
});
