/** The themes, colour settings, effort levels, key maps and editing modes under which screens are also recorded. */
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { setUpClaude, setUpGemini, setUpOpencode } from '../support/executors.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { describeRealCli, extendAgentEnv, type RecordingRun, type RecordingTarget } from './recording-targets.ts';
import { setUpSignedInCodex } from './signed-in-codex.ts';
import * as scripts from './variant-scripts.ts';

/** opencode has a side panel at the first size. */
const sizes = [
  { columns: 140, rows: 30 },
  { columns: 40, rows: 24 },
];

interface Variant {
  settings?: object;
  env?: Record<string, string>;
  /** JSON files, by their path in the home directory. */
  files?: Record<string, object>;
}

type SetUp = (options: Parameters<typeof setUpClaude>[0]) => Parameters<typeof extendAgentEnv>[0];

const createRun = (setUp: SetUp, variant: Variant, script: RecordingRun['script']): RecordingRun => ({
  script,
  setUp(options) {
    const { settings, env = {}, files = {} } = variant;
    for (const [path, value] of Object.entries(files)) writeFiles(options.home, { [path]: JSON.stringify(value) });
    return extendAgentEnv(setUp({ ...options, trusted: [options.cwd], settings }), env);
  },
});

const createClaudeThemeRun = (theme: string, files?: Variant['files']) =>
  createRun(setUpClaude, { settings: { theme }, files }, scripts.createClaudeThemeScript(theme));

const claudeSubscriptionWithKeyMap: Variant = {
  env: { ANTHROPIC_AUTH_TOKEN: '', CLAUDE_CODE_MAX_RETRIES: '1' },
  files: {
    '.claude/.credentials.json': {
      claudeAiOauth: {
        accessToken: 'stub',
        refreshToken: 'stub',
        expiresAt: Date.UTC(2100, 0),
        scopes: ['user:inference', 'user:profile'],
        subscriptionType: 'pro',
      },
    },
    '.claude/keybindings.json': {
      bindings: [
        {
          context: 'Chat',
          bindings: { enter: 'chat:newline', 'ctrl+y': 'chat:submit', escape: null, 'ctrl+g': 'chat:cancel' },
        },
      ],
    },
  },
};

const codexKeyMap = {
  composer: { submit: 'f12' },
  editor: { insert_newline: 'enter' },
  list: { accept: 'f9', cancel: 'f10' },
};

export const variantTargets: RecordingTarget[] = [
  {
    name: 'variants/claude-themes',
    adapter: 'claude',
    source: describeRealCli('@anthropic-ai/claude-code'),
    sizes: [{ columns: 60, rows: 20 }],
    runs: [
      ...['light', 'light-daltonized', 'light-ansi', 'dark-ansi'].map((theme) => createClaudeThemeRun(theme)),
      { ...createClaudeThemeRun('auto'), colors: { foreground: '#1f2328', background: '#ffffff' } },
      createClaudeThemeRun('custom:teal', {
        '.claude/themes/teal.json': { name: 'teal', base: 'light', overrides: { inactive: '#008080' } },
      }),
      createRun(
        setUpClaude,
        { env: { NO_COLOR: '1' } },
        scripts.createClaudeThemeScript('no colours', { hasSuggestions: false }),
      ),
    ],
  },
  {
    name: 'variants/claude-modes',
    adapter: 'claude',
    source: describeRealCli('@anthropic-ai/claude-code'),
    sizes,
    runs: [
      createRun(setUpClaude, { settings: { editorMode: 'vim' } }, scripts.recordClaudeVim),
      createRun(setUpClaude, claudeSubscriptionWithKeyMap, scripts.recordClaudeKeyMapAndLimit),
    ],
  },
  ...codexVersions.map((version): RecordingTarget => {
    const setUp: SetUp = (options) => setUpCodex({ ...options, version });
    return {
      name: `variants/codex-${version}`,
      adapter: 'codex',
      source: `The real @openai/codex ${version}, against the model stub`,
      sizes,
      runs: [
        createRun(setUp, { settings: { model_reasoning_effort: 'ultra' } }, scripts.recordCodexModes),
        createRun(setUp, { env: { NO_COLOR: '1' } }, scripts.recordCodexQuestion),
      ],
    };
  }),
  {
    name: 'variants/codex-account',
    adapter: 'codex',
    source: 'The real @openai/codex 0.183.0, against the model stub',
    sizes,
    runs: [
      createRun(setUpSignedInCodex, { settings: { tui: { keymap: codexKeyMap } } }, scripts.recordCodexKeyMapAndLimit),
    ],
  },
  {
    name: 'variants/gemini',
    adapter: 'gemini',
    source: describeRealCli('@google/gemini-cli'),
    sizes,
    runs: [
      createRun(
        setUpGemini,
        {
          settings: {
            general: { vimMode: true, enableAutoUpdate: false, enableAutoUpdateNotification: false },
            ui: { theme: 'ANSI Light', autoThemeSwitching: false },
          },
        },
        scripts.recordGeminiVim,
      ),
    ],
  },
  {
    name: 'variants/gemini-alternate-buffer',
    adapter: 'gemini',
    source: describeRealCli('@google/gemini-cli'),
    sizes: [{ columns: 60, rows: 24 }],
    runs: [
      createRun(
        setUpGemini,
        { settings: { ui: { useAlternateBuffer: true, useBackgroundColor: false } } },
        scripts.recordGeminiAlternateBuffer,
      ),
    ],
  },
  {
    name: 'variants/opencode',
    adapter: 'opencode',
    source: describeRealCli('opencode-ai'),
    sizes,
    runs: ['lucent-orng', 'system'].map((theme) =>
      createRun(
        setUpOpencode,
        { files: { '.config/opencode/tui.json': { theme } } },
        scripts.createOpencodeThemeScript(theme),
      ),
    ),
  },
];
