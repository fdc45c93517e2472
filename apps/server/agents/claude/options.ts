import { basename } from 'node:path';
import type { Adapter } from '../adapter.ts';
import { createOptionValidator, rejectionReasons } from '../options.ts';

const SELECTS_CONVERSATION_REASON = 'it changes which conversation opens';

const findRejectedName = createOptionValidator({
  [rejectionReasons.exits]: ['-p', '--print', '--bg', '--background'],
  [SELECTS_CONVERSATION_REASON]: ['-c', '--continue', '-r', '--resume', '--from-pr', '--teleport'],
  [rejectionReasons.leavesDirectory]: ['-w', '--worktree', '--cloud', '--environment', '--desktop'],
});

const findRejectedPlannerName = createOptionValidator({
  [SELECTS_CONVERSATION_REASON]: ['--session-id', '--fork-session'],
});

/** Options that take every following argument up to the next option. */
const variadicOptionPattern = /^--(add-dir|(dis)?allowed(Tools|-tools)|betas|file|mcp-config|tools|[\w-]*channels)$/;

/** Options without a value. Any other option is assumed to take one. */
const flagPattern =
  /^--((allow-)?dangerously-skip-permissions|ax-screen-reader|bare|brief|(no-)?chrome|disable-slash-commands|ide|restricted|safe-mode|strict-mcp-config|verbose)$/;

/** The first argument that Claude Code would take as a prompt or a subcommand. */
function findPositionalArgument(args: string[]): string | undefined {
  let remainingValueCount = 0;
  return args.find((argument) => {
    if (argument === '--') return true;
    if (!argument.startsWith('-')) return --remainingValueCount < 0;
    const takesValue = !argument.includes('=') && !flagPattern.test(argument);
    remainingValueCount = variadicOptionPattern.test(argument) ? Infinity : Number(takesValue);
    return false;
  });
}

export const findRejectedOption: NonNullable<Adapter['findRejectedOption']> = (args, context) => {
  const rejection = findRejectedName(args);
  if (rejection || !context?.isPlanner) return rejection;

  // Another program, such as `npx`, has positional arguments of its own.
  const positional = /^claude(\.exe|\.cmd)?$/.test(basename(context.command))
    ? findPositionalArgument(args)
    : undefined;
  const because =
    "Claude Code would take it as a prompt or a subcommand; if it is an option's value, write --option=value";
  return findRejectedPlannerName(args) ?? (positional === undefined ? undefined : { option: positional, because });
};
