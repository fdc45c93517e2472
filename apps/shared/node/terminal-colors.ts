/**
 * The colours of the page's terminals, stored in the data directory. An agent queries them once at startup to choose
 * its theme, which is before it has a viewer, and possibly while no page is open.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Each as `#rrggbb`. */
export interface Colors {
  foreground: string;
  background: string;
}

const getColorsPath = (dataDirectory: string): string => join(dataDirectory, 'terminal-colors');

export function saveColors(dataDirectory: string, { foreground, background }: Colors): void {
  writeFileSync(getColorsPath(dataDirectory), `${foreground} ${background}\n`, { mode: 0o600 });
}

/** Defaults to dark colours, as most programs assume, until a page has saved its own. */
export function readColors(dataDirectory: string): Colors {
  let savedColors: string[] = [];
  try {
    savedColors = readFileSync(getColorsPath(dataDirectory), 'utf8').match(/#[\da-f]{6}/gi) ?? [];
  } catch {
    // No page has been opened yet.
  }
  const [foreground = '#e6e7eb', background = '#141519'] = savedColors;
  return { foreground, background };
}
