import { existsSync, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { toDotPath } from 'zod/v4/core';
import { ensurePrivateDirectory } from '#shared/node/paths';
import { AppError } from '#protocol/errors';
import { isSameName, Settings } from '#protocol/settings';
import { listAgentNames, checkOptions, resolveAgent } from '../agents/catalog.ts';
import { findValidationError } from './validation.ts';

export const getSettingsPath = (dataDirectory: string): string => join(dataDirectory, 'config.json');

/** The settings as they are on disk now. A missing file gives the defaults. */
export function readSettings(dataDirectory: string): Settings {
  const file = getSettingsPath(dataDirectory);
  return validateSettings(file, readJson(file));
}

/** Replaces `config.json`. Throws if `input` is invalid or an agent has an unsupported option. */
export function saveSettings(dataDirectory: string, input: unknown): Settings {
  const file = getSettingsPath(dataDirectory);
  const settings = validateSettings(file, input);
  for (const name of listAgentNames(settings))
    checkOptions(resolveAgent(settings, name), isSameName(name, settings.planner));

  ensurePrivateDirectory(dataDirectory);
  rejectDanglingLink(file);
  writeFileAtomic.sync(file, `${JSON.stringify(settings, null, 2)}\n`, { mode: 0o600 });
  return settings;
}

/** The defaults would lack the user's sandbox arguments, and saving would replace the link. */
function rejectDanglingLink(file: string): void {
  if (existsSync(file) || !lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  throw new AppError('CONFIG_INVALID', `${file} is a symbolic link to ${readlinkSync(file)}, which does not exist.`);
}

function readJson(file: string): unknown {
  let text;
  try {
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const code = error instanceof Error && 'code' in error ? String(error.code) : '';
    if (code === 'ENOENT') {
      rejectDanglingLink(file);
      return {};
    }
    const cause = error instanceof TypeError ? 'is not saved as UTF-8' : `can't be read (${code})`;
    throw new AppError('CONFIG_INVALID', `${file} ${cause}.`);
  }

  // A file that is being saved is empty for a moment, and the defaults could then replace the user's own command.
  if (!text.trim())
    throw new AppError('CONFIG_INVALID', `${file} is empty. For the defaults, write {} in it or delete it.`);

  try {
    return JSON.parse(text);
  } catch (error) {
    throw new AppError('CONFIG_INVALID', `${file} is not valid JSON: ${describeSyntaxError(String(error), text)}.`);
  }
}

/** V8's `message` quotes the text around the error, which can be a secret from `env`. Keeps only the cause and line. */
function describeSyntaxError(message: string, text: string): string {
  const [, cause] =
    /^SyntaxError: (Unexpected token '.'|(?:Expected|Unexpected|Bad|Unterminated)[^]*?(?= (?:in JSON )?at position|$))/su.exec(
      message,
    ) ?? [];
  const [, position] = / at position (\d+)/.exec(message) ?? [];
  const line = position ? ` on line ${text.slice(0, Number(position)).split('\n').length}` : '';
  return `${cause ?? 'Unexpected text'}${line}`;
}

function validateSettings(file: string, input: unknown): Settings {
  const parsed = Settings.safeParse(input);
  const validationError = parsed.success ? findValidationError(parsed.data) : parsed.error.issues[0];
  if (parsed.success && !validationError) return parsed.data;

  const path = validationError?.path ?? [];
  const key = toDotPath(path);
  const detail = `${file}${key && `, at ${key}`}: ${validationError?.message}.`;
  throw new AppError('CONFIG_INVALID', detail, null, { field: path.map(String) });
}
