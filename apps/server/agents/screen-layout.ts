/** Screen elements that several CLIs render alike, and the rules built from them. */
import type { DialogKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import type { ScreenRule } from './adapter.ts';

export const getCursorLine = (screen: Screen): string => screen.lines[screen.cursor.row] ?? '';

/** The last `count` non-blank rows. Earlier rows are transcript, which can contain any text. */
export const getLastRows = (screen: Screen, count: number): string[] =>
  screen.lines.filter((line) => line.trim()).slice(-count);

/** Matches `pattern` against `rows` joined into one string, because a narrow terminal wraps text anywhere. */
export function findWords(rows: string[], pattern: RegExp): string | undefined {
  return pattern.exec(rows.join(' ').replaceAll(/[\s│┃]+/g, ' '))?.[0].trim();
}

/** The program's status signal, if it holds this field, such as `state=blocked`. */
export const findSignal = ({ status }: Screen, field: string): string | undefined =>
  status?.split(':').includes(field) ? status.replace(/:msg=[^:]*/, '') : undefined;

/** The text in the status signal's base64 `msg` field. */
export function getSignalMessage({ status }: Screen): string | undefined {
  const encodedMessage = /(?:^|:)msg=([^:]+)/.exec(status ?? '')?.[1];
  return encodedMessage && Buffer.from(encodedMessage, 'base64').toString();
}

/** The paragraph above a question dialog's first choice, or above its text field if it has no choices. */
export function findQuestionText(rows: string[]): string | undefined {
  const texts = rows.map((row) => row.replaceAll(/^[\s│┃]+|[\s│┃]+$/g, ''));
  const choiceIndex = texts.findLastIndex((text) => /^([❯›●>] +)?1\. /.test(text));
  const answerIndex = choiceIndex >= 0 ? choiceIndex : texts.findLastIndex((text) => /^[❯›>]( |$)/.test(text));
  const paragraphs = texts.slice(0, Math.max(0, answerIndex)).join('\n').trim().split('\n\n');
  return paragraphs.at(-1)?.replaceAll('\n', ' ').trim() || undefined;
}

/** The rule for a dialog whose kind the CLI's status signal names. */
export const createSignalRule = (signalKind: 'question' | 'permission'): ScreenRule => ({
  name: `${signalKind} signal`,
  kind: 'dialog',
  dialog: signalKind,
  looksFor: `the status signal "blocked", of kind "${signalKind}"`,
  match: (screen) => findSignal(screen, 'state=blocked') && findSignal(screen, `kind=${signalKind}`),
});

/** The fallback for a dialog that the CLI signals and that no other rule matches. */
export const blockedRule: ScreenRule = {
  name: 'blocked',
  kind: 'dialog',
  dialog: 'other',
  looksFor: 'the status signal "blocked"',
  match: (screen) => findSignal(screen, 'state=blocked'),
};

/** A CLI's message input field. */
export interface Composer {
  rows: string[];
  /** The rows under it. */
  footer: string[];
  /** Whether a paste would be the whole message. False in shell mode, where it would run as a command. */
  isEmpty: boolean;
}

/** The rows around `row` that lie between two borders. A tall draft can push the upper one off the screen. */
export function findRowsBetweenBorders(screen: Screen, row: number, borders: { top: RegExp; bottom: RegExp }) {
  const { lines } = screen;
  const isBorder = (line: string) => borders.top.test(line) || borders.bottom.test(line);
  const top = lines.findLastIndex((line, index) => index <= row && isBorder(line));
  const bottom = lines.findIndex((line, index) => index > row && isBorder(line));

  if (top === row || !borders.bottom.test(lines[bottom] ?? '')) return undefined;
  if (top >= 0 && !borders.top.test(lines[top] ?? '')) return undefined;
  return { top, rows: lines.slice(top + 1, bottom), footer: lines.slice(bottom + 1) };
}

interface Layout {
  /** Returns the composer if it has the keyboard focus. */
  findComposer(screen: Screen): Composer | undefined;
  /** Each dialog's name, kind and pattern, or a rule that needs no pattern. The most specific comes first. */
  dialogs: ([name: string, kind: DialogKind, words: RegExp] | ScreenRule)[];
  /** The rows in which dialog patterns are matched. */
  getDialogRows(screen: Screen): string[];
  working: { looksFor: string; match: (screen: Screen, composer: Composer) => string | undefined };
}

/**
 * The rules for a CLI whose dialogs replace the composer. Dialog patterns match only while there is no composer, so the
 * same text in the transcript blocks nothing. `draft` precedes `working`, because a delivery would merge with the draft
 * in either state.
 */
export function createComposerRules(layout: Layout): ScreenRule[] {
  const createComposerMatcher = (match: Layout['working']['match']) => (screen: Screen) => {
    const composer = layout.findComposer(screen);
    return composer && match(screen, composer);
  };

  const createPatternRule = (name: string, dialog: DialogKind, pattern: RegExp): ScreenRule => ({
    name,
    kind: 'dialog',
    dialog,
    looksFor: `${pattern} in place of the composer`,
    match: (screen) => (layout.findComposer(screen) ? undefined : findWords(layout.getDialogRows(screen), pattern)),
  });

  return [
    ...layout.dialogs.map((entry) => (Array.isArray(entry) ? createPatternRule(...entry) : entry)),
    {
      name: 'draft',
      kind: 'draft',
      looksFor: 'the composer, with text in it or in shell mode',
      match: createComposerMatcher((_, { isEmpty, rows }) => (isEmpty ? undefined : rows.join('\n'))),
    },
    {
      name: 'working',
      kind: 'working',
      looksFor: layout.working.looksFor,
      match: createComposerMatcher(layout.working.match),
    },
    {
      name: 'idle',
      kind: 'idle',
      looksFor: 'the empty composer',
      match: createComposerMatcher((_, { rows }) => rows.join('\n')),
    },
  ];
}
