import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { writeFiles } from './temp-directory.ts';

/** The newest and the oldest Codex that Tandem is tested with, and their packages under test/native. */
const packages = { '0.183.0': 'codex-current', '0.163.0': 'codex-oldest' };

export type CodexVersion = keyof typeof packages;
export const codexVersions = Object.keys(packages) as CodexVersion[];

interface Options {
  version: CodexVersion;
  /** An empty directory, used as HOME. */
  home: string;
  /** The model stub's `url`. */
  model: string;
  /** The directories that the user has trusted. In any other, Codex starts with its trust screen. */
  trusted?: string[];
  /** Additional entries for the user's config.toml. */
  settings?: object;
}

/** Sets up a real Codex that has its own home, talks to the model stub and needs no account. */
export function setUpCodex({ version, home, model, trusted = [], settings }: Options) {
  const script = fileURLToPath(new URL(`../native/node_modules/${packages[version]}/bin/codex.js`, import.meta.url));
  const codexHome = join(home, '.codex');
  const env = { HOME: home, CODEX_HOME: codexHome, PATH: process.env.PATH!, LANG: 'C.UTF-8', SHELL: '/bin/sh' };

  writeFiles(codexHome, {
    'config.toml': stringify({
      check_for_update_on_startup: false,
      model: 'stub-model',
      model_provider: 'stub',
      analytics: { enabled: false },
      features: { plugins: false, apps: false },
      model_providers: { stub: { name: 'stub', base_url: `${model}/v1`, wire_api: 'responses' } },
      projects: Object.fromEntries(trusted.map((directory) => [directory, { trust_level: 'trusted' }])),
      ...settings,
    }),
  });

  return {
    codexHome,
    /** An entry for `agents` in config.json. Its `env` is also a whole, clean environment to run Codex in. */
    agent: { adapter: 'codex', command: process.execPath, args: [script], env },
    readConfig: () => readFileSync(join(codexHome, 'config.toml'), 'utf8'),
    /** Runs a subcommand, such as `archive`, and returns its output. */
    run: (...args: string[]) =>
      execFileSync(process.execPath, [script, ...args], { env, cwd: home, encoding: 'utf8', stdio: 'pipe' }),
  };
}
