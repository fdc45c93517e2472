/** One of the user's options, or a positional argument, which has no name. */
interface Argument {
  /** The long name, even if the short form was used. */
  name?: string;
  value?: string;
  /** The argument as the user wrote it, without its value. */
  token: string;
}

const longNames: Record<string, string> = {
  '-a': '--ask-for-approval',
  '-c': '--config',
  '-C': '--cd',
  '-h': '--help',
  '-i': '--image',
  '-m': '--model',
  '-p': '--profile',
  '-s': '--sandbox',
  '-V': '--version',
};

const optionsWithValue = new Set([
  '--add-dir',
  '--ask-for-approval',
  '--config',
  '--disable',
  '--enable',
  '--local-provider',
  '--model',
  '--profile',
  '--sandbox',
]);

const SELECTS_CONVERSATION_REASON = 'it changes which conversation opens';
const CHANGES_DIRECTORY_REASON = 'it moves the conversation to another folder';
const RUNS_REMOTELY_REASON = 'it runs the conversation on another machine or server';
const PRINTS_AND_EXITS_REASON = 'it makes Codex print a message and exit';

const rejectionReasonByOption: Record<string, string> = {
  '--': 'Codex would take all that follows as a prompt',
  '--all': SELECTS_CONVERSATION_REASON,
  '--cd': CHANGES_DIRECTORY_REASON,
  '--cloud': RUNS_REMOTELY_REASON,
  '--env': RUNS_REMOTELY_REASON,
  '--help': PRINTS_AND_EXITS_REASON,
  '--image': 'it sends a prompt, and starts a new conversation in place of the saved one',
  '--include-non-interactive': SELECTS_CONVERSATION_REASON,
  '--last': SELECTS_CONVERSATION_REASON,
  '--remote': RUNS_REMOTELY_REASON,
  '--remote-auth-token-env': RUNS_REMOTELY_REASON,
  '--version': PRINTS_AND_EXITS_REASON,
  '--worktree': CHANGES_DIRECTORY_REASON,
};

/** In `node /path/to/codex.js -m some-model`, the script is Node's argument and not Codex's. */
export const findEntryScript = ([first]: string[]): string | undefined =>
  first !== undefined && /^[^-].*\.[cm]?[jt]s$/.test(first) ? first : undefined;

/** Parses `--name value`, `--name=value`, `-n value`, `-n=value` and `-nvalue`, as Codex does. */
function parseArguments(args: string[]): Argument[] {
  const remainingArgs = args.slice(findEntryScript(args) ? 1 : 0);
  const parsed: Argument[] = [];

  for (let rawArgument = remainingArgs.shift(); rawArgument !== undefined; rawArgument = remainingArgs.shift()) {
    const [, token, inlineValue] = /^(--[^=]*|-.)=?(.+)?$/s.exec(rawArgument) ?? [];
    if (token === undefined) {
      parsed.push({ token: rawArgument });
      continue;
    }
    const name = longNames[token] ?? token;
    const hasSeparateValue = optionsWithValue.has(name) && rawArgument === token && !remainingArgs[0]?.startsWith('-');
    parsed.push({ name, token, value: hasSeparateValue ? remainingArgs.shift() : inlineValue });
  }
  return parsed;
}

export const getOptionValues = (args: string[], name: string): string[] =>
  parseArguments(args).flatMap((argument) => (argument.name === name ? (argument.value ?? []) : []));

function getRejectionReason({ name, value }: Argument): string | undefined {
  if (name === undefined) {
    return "Codex would take it as a prompt or a subcommand; if it is an option's value, write --option=value";
  }
  return optionsWithValue.has(name) && value === undefined ? 'it needs a value' : rejectionReasonByOption[name];
}

export function findRejectedOption(args: string[]): { option: string; because: string } | undefined {
  for (const argument of parseArguments(args)) {
    const reason = getRejectionReason(argument);
    if (reason) return { option: argument.token, because: reason };
  }
  return undefined;
}

export function isSandboxed(args: string[]): boolean {
  if (args.includes('--yolo') || args.includes('--dangerously-bypass-approvals-and-sandbox')) return false;

  const override = getOptionValues(args, '--config').findLast((setting) => /^\s*sandbox_mode\s*=/.test(setting));
  const mode = getOptionValues(args, '--sandbox').at(-1) ?? override;
  return !mode?.includes('danger-full-access');
}
