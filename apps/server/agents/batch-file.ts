/** Windows runs a `.cmd` or `.bat` file, such as the shim that npm installs for a CLI, through cmd.exe. */
export const isBatchFile = (command: string): boolean => /\.(cmd|bat)$/i.test(command);

/**
 * cmd.exe discards its command line from the first line break on, and has no escape for one. If `command` is a batch
 * file, each run of line breaks in `args` becomes a space.
 */
export const adaptArgumentsToBatchFile = (command: string, args: string[]): string[] =>
  isBatchFile(command) ? args.map((argument) => argument.replaceAll(/[\r\n]+/g, ' ')) : args;

/** True if `text` has a character that cmd.exe would expand, or parse as a quote or an operator. */
export const hasBatchMetacharacter = (text: string): boolean => /[%!^&|<>"]/.test(text);
