import { delimiter } from 'node:path';
import { listAdapters } from './catalog.ts';

/** Variables that describe the context of the `tandem` command, and would be incorrect in a Tandem terminal. */
const contextVariablePatterns = [
  // Another Session's credentials and Task, when Tandem is started inside a Tandem terminal.
  /^TANDEM_(TASK|SLOT|SESSION|GENERATION|SECRET|PORT|PROJECT_DIR)$/,
  // Set by agents for their child processes. An agent that inherits them behaves as a subprocess.
  /^AI_AGENT$/,
  ...listAdapters().flatMap(([, adapter]) => adapter.childVariablePattern ?? []),
  // The outer terminal, by which programs choose their escape sequences and their size.
  /^(TMUX|TMUX_PANE|STY|WINDOW|WINDOWID|ZELLIJ\w*|TERMCAP|COLUMNS|LINES|COLORFGBG|VTE_VERSION|TERMINAL_EMULATOR)$/,
  /^(TERM_PROGRAM|TERM_SESSION_ID|LC_TERMINAL|ITERM_|KITTY_|WEZTERM_|GHOSTTY_|ALACRITTY_|KONSOLE_|WT_)/,
  // The outer shell's working directory and last command.
  /^(PWD|OLDPWD|_)$/,
];

/** What `npm run` and `npx` set. npm writes its own in lower case, so the user's NPM_TOKEN and NPM_CONFIG_* stay. */
const npmVariablePattern = /^(npm_|(INIT_CWD|NODE|COLOR)$)/;

/** Converts `base`, the environment of a `tandem` command, to the environment for its agents. */
export function toAgentEnvironment(base: Record<string, string | undefined>): Record<string, string> {
  const excludedPatterns =
    base.npm_execpath === undefined ? contextVariablePatterns : [...contextVariablePatterns, npmVariablePattern];
  const env: Record<string, string> = {};

  for (const [name, value] of Object.entries(base)) {
    if (value === undefined || excludedPatterns.some((pattern) => pattern.test(name))) continue;
    if (name.toUpperCase() === 'PATH') env.PATH = removeNpmDirectories(value);
    else env[name] = value;
  }
  return { ...env, TERM: 'xterm-256color', COLORTERM: 'truecolor' };
}

/** Removes the `node_modules/.bin` directories and the `node-gyp-bin` that npm prepends to PATH. */
function removeNpmDirectories(path: string): string {
  const directories: string[] = [];
  for (const directory of path.split(delimiter)) {
    if (directory.endsWith('node-gyp-bin'))
      while (/node_modules[\\/]\.bin$/.test(directories.at(-1) ?? '')) directories.pop();
    else directories.push(directory);
  }
  return directories.join(delimiter);
}
