import { writeSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { parseArgs } from 'node:util';
import { AppError } from '#protocol/errors';
import { callTool } from './call.ts';

/** For each tool, the argument that can be read from stdin. */
const stdinFields: Partial<Record<string, string>> = {
  dispatch: 'instruction',
  delegate: 'subtasks',
  review: 'summary',
  cancel: 'summary',
  finish: 'summary',
  report: 'summary',
  ask: 'question',
  answer: 'text',
};

/** Every option is passed on as text. The server knows the tools, and names an argument that is wrong. */
function parseOptions(rawArgs: string[]): Record<string, unknown> {
  const args = rawArgs.map((argument, index) =>
    argument === '--wait' && (rawArgs[index + 1] ?? '--').startsWith('--') ? '--wait=true' : argument,
  );
  const names = args.flatMap((argument) => /^--([a-z]+)(=|$)/.exec(argument)?.[1] ?? []);
  const options = Object.fromEntries(
    names.map((name) => [name, { type: name === 'json' ? 'boolean' : 'string' } as const]),
  );
  // Not strict, because that refuses a value that starts with a dash, as a summary in the form of a list does.
  const { values, positionals } = parseArgs({ args, options, strict: false });
  if (positionals.length > 0) {
    throw new AppError('INVALID_INPUT', `"${positionals[0]}" is not an option. Write each argument as --name VALUE.`);
  }
  return values;
}

/** Runs `tool` and returns the exit code. */
export async function runShellCommand(tool: string | undefined, args: string[]): Promise<number> {
  if (
    tool === undefined ||
    [tool, args[0]].some((argument) => argument === 'help' || argument === '--help' || argument === '-h')
  ) {
    console.log((await import('./usage.ts')).formatUsage(process.env.TANDEM_SLOT));
    return 0;
  }

  try {
    const { json, ...input } = parseOptions(args);
    const field = stdinFields[tool];
    if (field && !(field in input) && !process.stdin.isTTY) input[field] = await text(process.stdin);

    const result = await callTool({ tool, input }, async (dataDirectory, call) =>
      (await import('./spool.ts')).saveReport(dataDirectory, call),
    );
    console.log(json ? JSON.stringify(result.data) : result.text);
    return 0;
  } catch (error) {
    if (!(error instanceof AppError)) throw error;
    // Not through `console`, which prints nothing when the output is a socket that a sandbox won't let Node inspect.
    if (args.includes('--json')) writeSync(1, `${JSON.stringify(error)}\n`);
    else writeSync(2, `${error.forAgent}\n`);
    return 1;
  }
}
