import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { serverImportRules } from '../../apps/tools/build/import-rules.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

const allowedImports = {
  'apps/server/agents/catalog.ts': './codex/adapter.ts',
  'apps/server/agents/codex/adapter.ts': './rollouts.ts',
  'apps/server/tasks/creation.ts': '../agents/catalog.ts',
};
const forbiddenImports = {
  'apps/server/agents/claude/adapter.ts': '../codex/rollouts.ts',
  'apps/server/agents/installed.ts': './codex/adapter.ts',
  'apps/server/serve.ts': './agents/codex/adapter.ts',
  'apps/server/tasks/preflight.ts': '../agents/codex/rollouts.ts',
  'apps/tools/build/programs.ts': '../../server/agents/codex/screens.ts',
};

test("the linter allows only the catalog to import from Codex's directory", () => {
  const { path: cwd, remove } = createTempDirectory();
  onTestFinished(remove);
  const sources = Object.entries({ ...allowedImports, ...forbiddenImports }).map(([file, specifier]) => [
    file,
    `export * from '${specifier}';`,
  ]);
  writeFiles(cwd, {
    ...Object.fromEntries(sources),
    '.oxlintrc.json': JSON.stringify({ overrides: serverImportRules }),
  });

  const oxlint = join(import.meta.dirname, '../../node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [oxlint, '--format', 'json', 'apps'], { cwd, encoding: 'utf8' });
  const rejectedFiles = JSON.parse(stdout).diagnostics.map(({ filename }) => filename);
  expect(rejectedFiles.toSorted()).toEqual(Object.keys(forbiddenImports));
});
