import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { MAX_DIFF_FILES } from '../../apps/server/git/limits.ts';
import { test } from '../support/repository.ts';
import { commitAll, diffRound, summarizeDiff } from '../support/round-diff.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';

describe.each(['.gitignore', '.git/info/exclude', '../excludes'])('a round that rewrites %s', (rulesFile) => {
  function writeRules(repository: string, rules: string) {
    runGit(repository, 'config', 'core.excludesFile', join(repository, '../excludes'));
    writeFileSync(join(repository, rulesFile), rules);
  }
  const summarizeOtherFiles = (diff) => summarizeDiff(diff).filter((line) => !line.includes('.gitignore'));

  test('does not add the files that were ignored, even if it commits them', async ({ repository }) => {
    writeRules(repository, '.env\nkeys/\n');
    writeFiles(repository, { '.env': 'SECRET=1\n', 'keys/deep/id': 'SECRET\n' });

    const diff = await diffRound(repository, () => {
      writeRules(repository, '');
      runGit(repository, 'add', 'keys');
      runGit(repository, 'commit', '--quiet', '--message=Keys');
      writeFiles(repository, { 'new.txt': 'new\n' });
    });

    expect(summarizeOtherFiles(diff)).toEqual(['added new.txt +1 -0']);
    expect(JSON.stringify(diff)).not.toContain('SECRET');
  });

  test('lists an edit of a file that was ignored, without its content', async ({ repository }) => {
    writeRules(repository, '.env*\n');
    writeFiles(repository, { '.env': 'SECRET=1\n', '.env.staged': 'SECRET=2\n' });

    const diff = await diffRound(repository, () => {
      writeRules(repository, '');
      for (const name of ['.env', '.env.staged']) appendFileSync(join(repository, name), 'PORT=1\n');
      runGit(repository, 'add', '.env.staged');
    });

    expect(summarizeOtherFiles(diff)).toEqual(['modified .env ignored', 'modified .env.staged ignored']);
    expect(JSON.stringify(diff)).not.toContain('SECRET');
  });

  test('does not delete the files that it ignores', async ({ repository }) => {
    writeFiles(repository, { 'local/tracked': 'one\n', 'local/removed': 'two\n' });
    commitAll(repository);
    writeFiles(repository, { 'local/untracked': 'three\n', 'local/edited': 'four\n' });

    const diff = await diffRound(repository, () => {
      writeRules(repository, 'local/\n');
      runGit(repository, 'rm', '--quiet', '--cached', 'local/tracked');
      runGit(repository, 'rm', '--quiet', 'local/removed');
      writeFiles(repository, { 'local/edited': 'SECRET\n' });
    });

    expect(summarizeOtherFiles(diff)).toEqual(['modified local/edited ignored', 'deleted local/removed +0 -1']);
  });
});

test('a large directory and a repository that are no longer ignored are not listed', async ({ repository }) => {
  const names = Array.from({ length: MAX_DIFF_FILES + 1 }, (_, index) => `ignored/${index}`);
  writeFiles(repository, Object.fromEntries(names.map((name) => [name, 'x\n'])));
  createRepository(join(repository, 'ignored/tool'));

  const diff = await diffRound(repository, () => writeFiles(repository, { '.gitignore': '' }));

  expect(diff).toMatchObject({ total: 1, files: [{ path: '.gitignore' }] });
});
