import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { expect } from 'vitest';
import { getWritableRootsSetting } from '../../apps/server/agents/codex/writable-roots.ts';
import { test } from '../support/repository.ts';
import { writeFiles } from '../support/temp-directory.ts';

const createConfig = (root: string, rest = {}) =>
  stringify({ sandbox_workspace_write: { writable_roots: [root] }, ...rest });

test.for([
  ['a trusted repository', 'trusted', [], '/repository'],
  ['an untrusted repository', 'untrusted', [], '/user'],
  ['an argument', 'trusted', ['-c', 'sandbox_workspace_write.writable_roots=["/argument"]'], '/argument'],
])(
  'the writable roots of a subdirectory in a worktree, with %s',
  async ([, level, args, expected], { tempDirectory }) => {
    const rootDirectory = join(tempDirectory, 'worktree');
    writeFiles(tempDirectory, {
      'config.toml': createConfig('/user', { projects: { '/shop': { trust_level: level } } }),
      'worktree/.codex/config.toml': createConfig('/repository'),
    });
    const env = { CODEX_HOME: tempDirectory, TANDEM_PROJECT_DIR: '/shop' };
    expect(await getWritableRootsSetting({ args, env, rootDirectory, cwd: join(rootDirectory, 'app') })).toEqual({
      'sandbox_workspace_write.writable_roots': [expected, rootDirectory],
    });
  },
);
