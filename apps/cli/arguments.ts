import { InvalidArgumentError, Option, type Command } from 'commander';

/** Parses an option's value as a number within bounds. */
export const createNumberParser = (minimum: number, maximum: number) => (rawInput: string) => {
  const value = rawInput.trim() === '' ? NaN : Number(rawInput);
  if (!(value >= minimum && value <= maximum))
    throw new InvalidArgumentError(`It must be a number from ${minimum} to ${maximum}.`);
  return value;
};

/** The maximum, 23 days, is below the longest delay of a Node timer. */
export const createTimeoutOption = (): Option =>
  new Option('--timeout <seconds>', 'give up after this long').argParser(createNumberParser(0, 2_000_000));

export const withExamples = (command: Command, ...examples: string[]): Command =>
  command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
