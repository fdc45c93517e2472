import type { Adapter, OptionSetter } from './adapter.ts';

const isOption = (argument: string, name: string): boolean => argument === name || argument.startsWith(`${name}=`);

export const hasOption = (args: string[], ...names: string[]): boolean =>
  args.some((argument) => names.some((name) => isOption(argument, name)));

/** The last value of option `name`, in the form `--name value` or `--name=value`. */
export function getOptionValue(args: string[], name: string): string | undefined {
  const index = args.findLastIndex((argument) => isOption(argument, name));
  if (index < 0) return undefined;
  return args[index] === name ? args[index + 1] : args[index]?.slice(name.length + 1);
}

/** Sets the option `name`. The value is joined to it, so that a leading dash makes no option of it. */
export const createOptionSetter =
  (name: string, shortName?: string): OptionSetter =>
  (args, value) => {
    const isSeparate = (argument?: string) => argument !== undefined && (argument === name || argument === shortName);
    const isJoined = (argument: string) => isOption(argument, name) || (shortName && argument.startsWith(shortName));
    return [
      ...args.filter((argument, index) => !isJoined(argument) && !isSeparate(args[index - 1])),
      `${name}=${value}`,
    ];
  };

export const rejectionReasons = {
  exits: 'the agent would answer once and exit, without taking instructions',
  firstPrompt: 'Tandem gives the role as the first prompt',
  resumes: "an executor always starts fresh, and would take over another's conversation",
  otherInterface: "Tandem can't read that interface",
  leavesDirectory: "the agent would work outside the Task's folder",
};

/** Creates an adapter's `findRejectedOption`. `reasons` maps each rejection reason to its option names. */
export const createOptionValidator =
  (reasons: Record<string, string[]>): NonNullable<Adapter['findRejectedOption']> =>
  (args) => {
    for (const [reason, names] of Object.entries(reasons)) {
      const option = names.find((name) => hasOption(args, name));
      if (option) return { option, because: reason };
    }
    return undefined;
  };
