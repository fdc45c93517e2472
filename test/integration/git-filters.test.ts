import { readFileSync, renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { MAX_FILE_BYTES } from '../../apps/server/git/limits.ts';
import { test } from '../support/repository.ts';
import { commitAll, diffRound, getWorkingTreeDiff, summarizeDiff } from '../support/round-diff.ts';
import { runGit, writeFiles } from '../support/temp-directory.ts';

const touchFile = (repository: string, name: string) => utimesSync(join(repository, name), 1000, 1000);

describe('under an encrypting filter', () => {
  function addEncryptedFile(repository: string) {
    for (const key of ['clean', 'smudge'])
      runGit(repository, 'config', `filter.crypt.${key}`, 'tr A-Za-z N-ZA-Mn-za-m');
    writeFiles(repository, { '.gitattributes': '*.key filter=crypt\n', 'api.key': 'SECRET=1\n' });
    commitAll(repository);
  }

  test('a touched file is not listed', async ({ repository }) => {
    addEncryptedFile(repository);
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual([]);
    expect(summarizeDiff(await diffRound(repository, () => touchFile(repository, 'api.key')))).toEqual([]);
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual([]);
  });

  test('a file that was touched before any capture is unverified, and in no round', async ({ repository }) => {
    addEncryptedFile(repository);
    touchFile(repository, 'api.key');
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual(['modified api.key unverified']);
    expect(summarizeDiff(await diffRound(repository, () => touchFile(repository, 'api.key')))).toEqual([]);
  });

  test.for([false, true])('edits are listed without content (committed: %s)', async (isCommitted, { repository }) => {
    addEncryptedFile(repository);
    const diff = await diffRound(repository, () => {
      writeFiles(repository, { 'api.key': 'SECRET=2\n', 'new.key': 'SECRET=3\n', 'a.txt': 'one\n' });
      if (isCommitted) commitAll(repository);
    });

    const expected = ['modified a.txt +0 -2', 'modified api.key filtered', 'added new.key filtered'];
    expect(summarizeDiff(diff)).toEqual(expected);
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual(isCommitted ? [] : expected);
    expect(JSON.stringify(diff)).not.toContain('SECRET');
  });

  test('removing the attribute does not show the plaintext', async ({ repository }) => {
    addEncryptedFile(repository);
    const diff = await diffRound(repository, () => {
      writeFiles(repository, { '.gitattributes': '' });
      touchFile(repository, 'api.key');
      commitAll(repository);
    });
    expect(summarizeDiff(diff)).toEqual(['modified .gitattributes +0 -1']);
  });

  test('moving the file out of the filter does not show the plaintext', async ({ repository }) => {
    addEncryptedFile(repository);
    const diff = await diffRound(repository, () => renameSync(join(repository, 'api.key'), join(repository, 'b.txt')));
    expect(summarizeDiff(diff)).toEqual(['deleted api.key filtered', 'added b.txt filtered']);
  });
});

describe('under Git LFS', () => {
  function addLfsFiles(repository: string, files = {}) {
    runGit(repository, 'lfs', 'install', '--local');
    runGit(repository, 'lfs', 'track', '*.csv');
    writeFiles(repository, { 'data.csv': 'a\nb\nc\n', ...files });
    commitAll(repository);
  }

  test('a touched file is not listed, whatever its size', async ({ repository }) => {
    addLfsFiles(repository, { 'large.csv': 'x'.repeat(MAX_FILE_BYTES + 1) });
    const diff = await diffRound(repository, () =>
      ['data.csv', 'large.csv'].map((name) => touchFile(repository, name)),
    );
    expect(summarizeDiff(diff)).toEqual([]);
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual([]);
  });

  test('one edited line is one line, before and after a commit', async ({ repository }) => {
    addLfsFiles(repository);
    const edited = await diffRound(repository, () => writeFiles(repository, { 'data.csv': 'a\nB\nc\n' }));
    expect(edited.files).toMatchObject([{ patch: expect.stringContaining(' a\n-b\n+B\n c\n') }]);
    expect(await getWorkingTreeDiff(repository)).toEqual(edited);

    const committed = await diffRound(repository, () => {
      writeFiles(repository, { 'data.csv': 'a\nB\nC\n' });
      commitAll(repository);
    });
    expect(committed.files).toMatchObject([{ patch: expect.stringContaining(' a\n B\n-c\n+C\n') }]);
    expect(runGit(repository, 'show', 'HEAD:data.csv')).toContain('oid sha256:');
  });

  test('a file whose old content is not in the clone has no lines', async ({ repository }) => {
    addLfsFiles(repository);
    const oid = /sha256:(\w\w)/.exec(runGit(repository, 'show', 'HEAD:data.csv'))?.[1] ?? '';
    rmSync(join(repository, '.git/lfs/objects', oid), { recursive: true });
    writeFiles(repository, { 'data.csv': `${readFileSync(join(repository, 'data.csv'), 'utf8')}d\n` });
    expect(summarizeDiff(await getWorkingTreeDiff(repository))).toEqual(['modified data.csv missing']);
  });
});
