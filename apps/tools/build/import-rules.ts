/** The linter's rules for the direction of imports, type imports included. */
import type { OxlintOverride } from 'oxlint';

/**
 * The directories and root files of `apps/server`, from the lowest layer to the highest. Each may import only those of
 * lower layers, so no cycle between them can exist.
 */
const serverLayers = [
  ['database', 'text', 'installation.ts', 'log-file.ts', 'secrets.ts'],
  ['git', 'host', 'runtime', 'storage'],
  ['agents', 'errors'],
  ['commands', 'conversations', 'http'],
  ['projects'],
  ['settings', 'usage'],
  ['access', 'doctor', 'remotes', 'views'],
  ['notifications', 'rounds', 'sessions'],
  ['checks', 'deliveries', 'diffs', 'inspector', 'search', 'stream'],
  ['comments', 'worktrees'],
  ['subtasks', 'undo'],
  ['pull-requests', 'tasks', 'tools'],
  ['control', 'demo', 'diff-sizes', 'import', 'relocation', 'shells', 'startup.ts'],
  ['composition-root.ts'],
  ['serve.ts'],
  ['entry.ts'],
];

/** The directories of the vendors' adapters in `apps/server/agents`. */
const adapterDirectories = ['antigravity', 'claude', 'codex', 'gemini', 'opencode'];
const adapterPatterns = adapterDirectories.map((name) => `**/${name}/**`);

/** In `group`, a pattern that starts with `!` allows what an earlier pattern forbids. */
export const restrictImports = (files: string, group: string[], message: string): OxlintOverride => ({
  files: [files],
  rules: { 'no-restricted-imports': ['error', { patterns: [{ group, message }] }] },
});

const CATALOG_FILE = 'agents/catalog.ts';

const isFile = (name: string) => name.endsWith('.ts');

/** `root` is the relative path from each of `files` to `apps/server`. */
function restrictServerImports(files: string, root: string, lowerLayers: string[]): OxlintOverride {
  const allowed = [
    ...lowerLayers.map((name) => (isFile(name) ? `${root}/${name}` : `${root}/${name}/**`)),
    ...(files === 'demo/*.ts' ? ['../../demo/scenario.ts'] : []),
  ];
  return restrictImports(
    `apps/server/${files}`,
    [
      `${root}/**`,
      ...(root === '.' ? ['../**'] : []),
      ...allowed.map((pattern) => `!${pattern}`),
      ...adapterPatterns,
      ...(files === CATALOG_FILE ? adapterDirectories.map((name) => `!./${name}/adapter.ts`) : []),
    ],
    'The server imports only the charts, the protocol, the shared code and its own lower layers, and only agents/catalog.ts imports from an adapter. See serverLayers in apps/tools/build/import-rules.ts.',
  );
}

export const serverImportRules: OxlintOverride[] = [
  // The default for a directory that is in no layer. A later override replaces it.
  restrictServerImports('**', '..', []),
  ...serverLayers.flatMap((layer, index) => {
    const lowerLayers = serverLayers.slice(0, index).flat();
    return layer.flatMap((name) =>
      isFile(name)
        ? restrictServerImports(name, '.', lowerLayers)
        : [
            restrictServerImports(`${name}/*.ts`, '..', lowerLayers),
            restrictServerImports(`${name}/*/*.ts`, '../..', lowerLayers),
            ...(name === 'agents' ? [restrictServerImports(CATALOG_FILE, '..', lowerLayers)] : []),
          ],
    );
  }),
  restrictImports('apps/{demo,tools}/**', adapterPatterns, 'Only agents/catalog.ts imports from an adapter.'),
];
