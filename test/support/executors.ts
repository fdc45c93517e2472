/** Sets up the real executor CLIs, each with its own home, talking to the model stub and needing no account. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFiles } from './temp-directory.ts';

interface Options {
  /** An empty directory, used as HOME. */
  home: string;
  /** The model stub's `url`. */
  model: string;
  /** The directories that the user has trusted. In any other, the CLI starts with its trust screen, if it has one. */
  trusted?: string[];
  /** Additional user settings for the CLI. */
  settings?: object;
}

const getInstalledPath = (path: string) => fileURLToPath(new URL(`../native/node_modules/${path}`, import.meta.url));

/** With install scripts off, the packages' own commands are placeholders. The binaries are in per-platform packages. */
const platform = `${process.platform}-${process.arch}`;

export const getInstalledVersion = (name: string): string =>
  JSON.parse(readFileSync(getInstalledPath(`${name}/package.json`), 'utf8')).version;

function setUpExecutor(
  { home, model }: Options,
  agent: { adapter: string; command: string; args: string[]; env: Record<string, string> },
  files: { settings: string } & Record<string, object | string>,
) {
  const { settings, ...contents } = files;
  writeFiles(home, Object.fromEntries(Object.entries(contents).map(([name, value]) => [name, JSON.stringify(value)])));

  // The stub is also the proxy, and serves no other address, so nothing that the CLI tries leaves the machine.
  const offline = { HTTPS_PROXY: model, HTTP_PROXY: model, NO_PROXY: '127.0.0.1' };
  return {
    /** An entry for `agents` in config.json. With a PATH, its `env` is a whole environment to run the CLI in. */
    agent: { ...agent, env: { HOME: home, LANG: 'C.UTF-8', SHELL: '/bin/bash', ...offline, ...agent.env } },
    readSettings: () => readFileSync(join(home, settings), 'utf8'),
  };
}

export function setUpClaude(options: Options) {
  const { model, trusted = [], settings } = options;
  const agent = {
    adapter: 'claude',
    command: getInstalledPath(`@anthropic-ai/claude-code-${platform}/claude`),
    args: ['--permission-mode', 'manual'],
    env: {
      ANTHROPIC_BASE_URL: model,
      ANTHROPIC_AUTH_TOKEN: 'stub',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  };
  return setUpExecutor(options, agent, {
    settings: '.claude/settings.json',
    '.claude/settings.json': { theme: 'dark', ...settings },
    '.claude.json': {
      hasCompletedOnboarding: true,
      projects: Object.fromEntries(trusted.map((directory) => [directory, { hasTrustDialogAccepted: true }])),
    },
  });
}

export function setUpGemini(options: Options) {
  const { model, trusted = [], settings } = options;
  const agent = {
    adapter: 'gemini',
    command: process.execPath,
    args: [getInstalledPath('@google/gemini-cli/bundle/gemini.js'), '--model', 'gemini-2.5-flash'],
    env: { GEMINI_API_KEY: 'stub', GOOGLE_GEMINI_BASE_URL: model },
  };
  return setUpExecutor(options, agent, {
    settings: '.gemini/settings.json',
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      ...settings,
    },
    '.gemini/trustedFolders.json': Object.fromEntries(trusted.map((directory) => [directory, 'TRUST_FOLDER'])),
  });
}

export function setUpOpencode(options: Options) {
  const { model, settings } = options;
  const agent = {
    adapter: 'opencode',
    command: getInstalledPath(`opencode-${platform}/bin/opencode`),
    args: [],
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
  };
  const stub = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${model}/v1` }, models: { model: {} } };
  return setUpExecutor(options, agent, {
    settings: '.config/opencode/opencode.json',
    // opencode runs an npm install of this package at startup, unless `node_modules` exists and the lockfile lists it.
    '.config/opencode/package-lock.json': { packages: { '': { dependencies: { '@opencode-ai/plugin': '*' } } } },
    '.config/opencode/node_modules/.package-lock.json': {},
    '.config/opencode/opencode.json': {
      // opencode writes this key into a file that lacks it.
      $schema: 'https://opencode.ai/config.json',
      model: 'stub/model',
      provider: { stub },
      permission: { bash: 'ask' },
      ...settings,
    },
  });
}
