import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll } from '../support/round-diff.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { startTestTandem } from '../support/running.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

test('the planner and the CLI get nested edits and the name of each omitted file, and no secret', async () => {
  const tandem = await startTestTandem();
  const { repository } = tandem;
  runGit(repository, 'config', 'filter.crypt.clean', 'base64');
  writeFiles(repository, { '.gitignore': '.env\nvendor/\n', '.gitattributes': '*.key filter=crypt\n' });
  writeFiles(repository, { '.env': 'SECRET=1\n', 'api.key': 'SECRET=2\n' });
  commitAll(repository);
  createRepository(join(repository, 'vendor/tool'), { 'main.ts': 'old\n' });
  runGit(repository, 'init', '--quiet', '--object-format=sha256', 'vendor/other');
  const task = await createReviewFixture(tandem);

  await task.dispatch('Edit the tool.');
  writeFiles(repository, { '.gitignore': 'vendor/\n', 'api.key': 'SECRET=3\n', 'vendor/tool/main.ts': 'new\n' });
  await task.report('Edited it.');

  const { stdout, stderr } = await tandem.runCli(['task', 'diff', task.id, '--round', 'round-1']);
  for (const output of [stdout + stderr, await task.callChangesTool()]) {
    expect(output).toContain('+++ b/vendor/tool/main.ts\n@@ -1 +1 @@\n-old\n+new\n');
    expect(output).toContain('modified api.key (not shown: its Git filter may be encryption)');
    expect(output).toContain('modified vendor/other/ (could not be compared, and may be unchanged)');
    expect(output).not.toContain('SECRET');
  }
});
