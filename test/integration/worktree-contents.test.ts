import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished } from 'vitest';
import { MAX_INCLUDED_BYTES } from '#protocol/limits';
import { copyIncludedFiles } from '../../apps/server/git/included-files.ts';
import { addWorktree } from '../../apps/server/git/worktree.ts';
import { initializeSubmodules } from '../../apps/server/worktrees/submodules.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles, sampleTask, test } from '../support/worktree.ts';

const listIgnoredFiles = (path: string) => runGit(path, 'ls-files', '-z', '--others').split('\0').filter(Boolean);

describe('.worktreeinclude', () => {
  const patterns = '\uFEFF*.log\r\n# comment\r\n!debug.log\r\nignored/配置/\r\nnotes.txt';

  test.for(['utf8', 'utf16le'] as const)(
    'copies the files that match and are ignored, with patterns in %s',
    async (encoding, { repository, project, worktree }) => {
      const files = ['a.log', ':(b).log', 'debug.log', 'ignored/配置/密钥 1', 'ignored/other', 'notes.txt'];
      writeFiles(repository, Object.fromEntries(files.map((name) => [name, name])));
      fs.writeFileSync(join(repository, '.worktreeinclude'), patterns, encoding);
      fs.chmodSync(join(repository, 'a.log'), 0o600);

      expect(await copyIncludedFiles(project, worktree.path)).toEqual([]);
      expect(listIgnoredFiles(worktree.path)).toEqual([':(b).log', 'a.log', 'ignored/配置/密钥 1']);
      expect(fs.readFileSync(join(worktree.path, 'ignored/配置/密钥 1'), 'utf8')).toBe('ignored/配置/密钥 1');
      expect(fs.statSync(join(worktree.path, 'a.log')).mode & 0o777).toBe(0o600);
      expect(runGit(worktree.path, 'status', '--porcelain')).toBe('');
    },
  );

  test('follows symlinks only inside the Project', async ({ tempDirectory, repository, project, worktree }) => {
    writeFiles(tempDirectory, { 'outside/secret.log': 'outside' });
    writeFiles(repository, { '.worktreeinclude': '*.log', 'ignored/source': 'inside' });
    const links = { 'file.log': '../outside/secret.log', 'directory.log': '../outside', 'copy.log': 'ignored/source' };
    for (const [name, target] of Object.entries({ ...links, 'link.log': join(repository, 'a.txt') }))
      fs.symlinkSync(target, join(repository, name));

    expect(await copyIncludedFiles(project, worktree.path)).toEqual([
      { code: 'includeNotAFile', detail: 'directory.log, file.log' },
    ]);
    expect(listIgnoredFiles(worktree.path)).toEqual(['copy.log', 'link.log']);
    expect(fs.readFileSync(join(worktree.path, 'copy.log'), 'utf8')).toBe('inside');
    expect(fs.readlinkSync(join(worktree.path, 'link.log'))).toBe('a.txt');
  });

  test('names the files that are too large or that the base does not ignore', async ({
    tempDirectory,
    repository,
    project,
    worktree,
  }) => {
    fs.mkdirSync(join(tempDirectory, 'outside'));
    fs.symlinkSync(join(tempDirectory, 'outside'), join(worktree.path, 'ignored'));
    writeFiles(repository, {
      '.gitignore': '*.log\n.env\nignored/\n',
      '.worktreeinclude': '*.log\n.env\ncache/',
      '.env': 'secret',
      'ignored/a.log': '',
      'cache/.gitignore': '*',
      'cache/entry': '',
      'large.log': '',
    });
    fs.truncateSync(join(repository, 'large.log'), MAX_INCLUDED_BYTES + 1);

    expect(await copyIncludedFiles(project, worktree.path)).toEqual([
      { code: 'includeTooLarge', detail: 'large.log' },
      { code: 'includeNotIgnored', detail: 'ignored/a.log, .env' },
    ]);
    expect(listIgnoredFiles(worktree.path)).toEqual(['cache/.gitignore', 'cache/entry', 'ignored']);
    expect(fs.readdirSync(join(tempDirectory, 'outside'))).toEqual([]);
  });

  test('is not read through a symlink out of the Project', async ({ tempDirectory, repository, project, worktree }) => {
    writeFiles(tempDirectory, { patterns: '*', 'project/a.log': '' });
    fs.symlinkSync('../patterns', join(repository, '.worktreeinclude'));
    expect(await copyIncludedFiles(project, worktree.path)).toMatchObject([{ code: 'includeFailed' }]);
    expect(listIgnoredFiles(worktree.path)).toEqual([]);
  });
});

describe('submodules', () => {
  function addSubmodule(repository: string, source: string) {
    createRepository(source, { 'library.txt': 'library' });
    runGit(repository, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', source, "库's #1");
    commitFiles(repository);
  }

  test('are checked out, from a local path only if the Project has cloned it', async ({
    tempDirectory,
    repository,
    project,
  }) => {
    addSubmodule(repository, join(tempDirectory, 'library'));
    const first = await addWorktree(project, join(tempDirectory, 'trees'), sampleTask);
    expect(await initializeSubmodules(project, first.path)).toEqual([]);
    expect(fs.readFileSync(join(first.path, "库's #1/library.txt"), 'utf8')).toBe('library');
    expect(runGit(first.path, 'status', '--porcelain')).toBe('');

    runGit(repository, 'submodule', '--quiet', 'deinit', '--all');
    const second = await addWorktree(project, join(tempDirectory, 'trees'), { id: 'ffffffff', title: 'Second' });
    expect(await initializeSubmodules(project, second.path)).toEqual([
      { code: 'submodulesFailed', detail: expect.stringContaining("transport 'file' not allowed") },
    ]);
  });

  test('fail without a prompt when the remote asks for a password', async ({ tempDirectory, repository, project }) => {
    const remote = createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
    await once(remote.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void remote.close());
    addSubmodule(repository, join(tempDirectory, 'library'));
    runGit(repository, 'config', "submodule.库's #1.url", `http://127.0.0.1:${remote.address().port}/library.git`);
    const askpass = join(tempDirectory, 'askpass');
    fs.writeFileSync(askpass, '#!/bin/sh\nexec sleep 600\n', { mode: 0o700 });

    const { path } = await addWorktree(project, join(tempDirectory, 'trees'), sampleTask);
    const environment = { ...process.env, GIT_ASKPASS: askpass, no_proxy: '127.0.0.1' };
    expect(await initializeSubmodules({ ...project, environment }, path)).toEqual([
      { code: 'submodulesFailed', detail: expect.stringContaining('terminal prompts disabled') },
    ]);
  });
});
