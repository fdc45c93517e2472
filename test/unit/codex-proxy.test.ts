import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { codex } from '../../apps/server/agents/codex/adapter.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

const proxy = 'http://127.0.0.1:9';

test.each([
  ['HTTP_PROXY', false, { HTTP_PROXY: proxy }, {}],
  ['all_proxy', false, { all_proxy: proxy }, {}],
  ['a NO_PROXY with other hosts', false, { http_proxy: proxy, NO_PROXY: 'localhost,127.0.0.10' }, {}],
  ['NO_PROXY and no_proxy that differ', false, { HTTP_PROXY: proxy, NO_PROXY: '', no_proxy: '127.0.0.1' }, {}],
  ['a .env that replaces NO_PROXY', false, { HTTP_PROXY: proxy, NO_PROXY: '127.0.0.1' }, { '.env': 'NO_PROXY=a' }],
  ['a wrapper that sets a proxy', false, {}, { wrapper: `#!/bin/sh\nHTTP_PROXY=${proxy} exec codex "$@"` }],
  ['a wrapper that sources a file', false, {}, { wrapper: '#!/bin/sh\n. ~/network.sh\nexec codex "$@"' }],
  ['a NO_PROXY with 127.0.0.1', true, { HTTP_PROXY: proxy, NO_PROXY: 'localhost, 127.0.0.1' }, {}],
  ['only HTTPS_PROXY', true, { HTTPS_PROXY: proxy, HTTP_PROXY: '' }, {}],
])('with %s, the log exporter is set: %s', async (_, isExporterExpected, variables, files) => {
  const { path, remove } = createTempDirectory();
  onTestFinished(remove);
  writeFiles(path, files);

  const launch = await codex.launch({
    command: join(path, 'wrapper'),
    args: [],
    env: { ...variables, CODEX_HOME: path },
    cwd: path,
    logEndpoint: 'http://127.0.0.1:1/secret/v1/logs',
    helper: { command: 'node', args: [], variables: [] },
    sessionDirectory: path,
  });

  expect(launch.args.join(' ').includes('/secret/')).toBe(isExporterExpected);
  expect(launch.env).toBeUndefined();
});
