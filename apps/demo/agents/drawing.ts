import stringWidth from 'string-width';

/** A whole screen. Rows past its height are cut from the top. */
export interface Frame {
  rows: string[];
  /** Hidden when absent. */
  cursor?: { row: number; column: number };
  title?: string;
  /** The payload of an OSC 7501 status signal. */
  status?: string;
}

export interface Entry {
  from: 'user' | 'agent' | 'tool';
  text: string;
}

/** A long prompt is truncated, which also keeps redraws fast. */
const MAX_ENTRY_ROWS = 8;
const MAX_ENTRY_CHARACTERS = 2000;

/** The library takes microseconds for each letter, and every redraw measures the whole transcript. */
const measureWidth = (text: string) => (/^[ -~]*$/.test(text) ? text.length : stringWidth(text));

const createStyle = (code: number) => (text: string) => `\x1b[${code}m${text}\x1b[0m`;
export const bold = createStyle(1);
export const dim = createStyle(2);
export const cyan = createStyle(36);

export const getTerminalSize = () => ({ columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 });

export const renderHorizontalRule = (): string => dim('─'.repeat(getTerminalSize().columns));

/** Wraps `text` into rows, at spaces where possible. The first row starts with `prefix`, and the rest are indented. */
export function wrapText(text: string, prefix = '  '): string[] {
  const indent = measureWidth(prefix);
  const width = Math.max(2, getTerminalSize().columns - indent - 1);
  const rows: string[] = [];

  for (const line of text.replaceAll(/[\x00-\x09\x0b-\x1f\x7f-\x9f]/g, ' ').split('\n')) {
    let row = '';
    let usedWidth = 0;
    for (const word of line.split(/(?<= )/)) {
      for (const piece of measureWidth(word) > width ? word : [word]) {
        if (usedWidth + measureWidth(piece) > width) {
          rows.push(row);
          row = '';
          usedWidth = 0;
        }
        row += piece;
        usedWidth += measureWidth(piece);
      }
    }
    rows.push(row);
  }
  return rows.map((row, index) => (index === 0 ? prefix : ' '.repeat(indent)) + row);
}

export function renderTranscript(entries: Entry[], prefixes: Record<Entry['from'], string>): string[] {
  return entries.slice(-getTerminalSize().rows).flatMap(({ from, text }) => {
    const rows = wrapText(text.slice(0, MAX_ENTRY_CHARACTERS), prefixes[from]);
    const shown = rows.length > MAX_ENTRY_ROWS ? [...rows.slice(0, MAX_ENTRY_ROWS), '  …'] : rows;
    return [...(from === 'agent' ? shown : shown.map(dim)), ''];
  });
}

/** The last `height` rows of `draft`, with `prefix` on the first of them. */
export function renderField(draft: string, prefix: string, height = MAX_ENTRY_ROWS): string[] {
  const [first = '', ...rest] = wrapText(draft, prefix).slice(-height);
  return [prefix + first.slice(prefix.length), ...rest];
}

/** A frame with a text field between `above` and `below`, and the cursor at the field's end. */
export function withField(above: string[], field: string[], below: string[]): Frame {
  const cursor = { row: above.length + field.length - 1, column: measureWidth(field.at(-1) ?? '') };
  return { rows: [...above, ...field, ...below], cursor };
}

export function drawFrame({ rows, cursor, title, status }: Frame): void {
  const hiddenRowCount = Math.max(0, rows.length - getTerminalSize().rows);
  const parts = [
    // One synchronized update, so that no reader sees half a frame.
    '\x1b[?2026h\x1b[?25l\x1b[H',
    rows
      .slice(hiddenRowCount)
      .map((row) => `\x1b[2K${row}`)
      .join('\r\n'),
    rows.length < getTerminalSize().rows ? '\r\n\x1b[J' : '',
    cursor ? `\x1b[${cursor.row - hiddenRowCount + 1};${cursor.column + 1}H\x1b[?25h` : '',
    title === undefined ? '' : `\x1b]0;${title}\x07`,
    status === undefined ? '' : `\x1b]7501;${status}\x1b\\`,
    '\x1b[?2026l',
  ];
  process.stdout.write(parts.join(''));
}
