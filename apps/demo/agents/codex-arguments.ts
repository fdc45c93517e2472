import { parseArgs } from 'node:util';
import { parse } from 'smol-toml';
import { exitWithError } from './process.ts';

const createStringOption = (short?: string) => ({ type: 'string', multiple: true, ...(short && { short }) }) as const;

const { values, positionals } = parseArgs({
  strict: false,
  allowPositionals: true,
  options: {
    config: createStringOption('c'),
    model: createStringOption('m'),
    profile: createStringOption('p'),
    sandbox: createStringOption('s'),
    'ask-for-approval': createStringOption('a'),
    'add-dir': createStringOption(),
    'local-provider': createStringOption(),
    enable: createStringOption(),
    disable: createStringOption(),
    'no-daemon': { type: 'boolean', multiple: true },
    version: { type: 'boolean', short: 'V' },
  },
});

if (values.version) exitWithError('codex-cli 0.177.4 (scripted)', 0);
if ((values['no-daemon']?.length ?? 0) > 1)
  exitWithError("error: the argument '--no-daemon' cannot be used multiple times", 2);

if (positionals[0] === 'sandbox') {
  console.error('The scripted Codex has no sandbox.');
  process.exit(2);
}

export const resume = positionals[0] === 'resume' ? positionals[1]?.toLowerCase() : undefined;
export const firstPrompt = positionals[resume ? 2 : 0];

/** The last `-c` override of a dotted key, as strings. */
export function getConfigOverride(key: string): string[] {
  const override = values.config?.map(String).findLast((candidate) => candidate.startsWith(`${key}=`));
  return override
    ? [parse(`value${override.slice(key.length)}`).value].flat().filter((item) => typeof item === 'string')
    : [];
}
