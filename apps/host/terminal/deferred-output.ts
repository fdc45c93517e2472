/** Matches anything except text, line ends, tabs, SGR sequences and erase-to-end-of-line. */
const NOT_PLAIN = /[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*m|\[K)/;
const SGR_SEQUENCE = /\x1b\[[\d;:]*m/g;

/** Enough for a full scrollback of lines that wrap twice. Parsing this length takes under 100 ms. */
const MAX_LENGTH = 2 * 1024 * 1024;

function countLines(text: string): number {
  let count = 0;
  for (let index = text.indexOf('\n'); index >= 0; index = text.indexOf('\n', index + 1))
    if (text[index - 1] === '\r') count++;
  return count;
}

/** Returns the SGR sequences in `text` that determine the cell attributes after it. */
function extractStyleSequences(text: string): string {
  const sliceFromLast = (reset: string, part: string) => part.slice(Math.max(part.lastIndexOf(reset), 0));
  return sliceFromLast('\x1b[m', sliceFromLast('\x1b[0m', text)).match(SGR_SEQUENCE)?.join('') ?? '';
}

/**
 * Defers the parsing of plain output until the screen is needed. During bulk output, most lines have left the
 * scrollback by then. Those lines affect only the current attributes, so only their SGR sequences are parsed.
 */
export class DeferredOutput {
  readonly #parse: (output: string) => void;
  #chunks: { text: string; lineCount: number }[] = [];
  #lineCount = 0;
  #length = 0;

  constructor(parse: (output: string) => void) {
    this.#parse = parse;
  }

  get isEmpty(): boolean {
    return this.#chunks.length === 0;
  }

  /** `retainedLineCount` is the number of line ends after which all earlier output has left the scrollback. */
  add(text: string, retainedLineCount: number): void {
    const lineCount = countLines(text);
    if ((lineCount === 0 && this.isEmpty) || this.#length > MAX_LENGTH || NOT_PLAIN.test(text)) {
      this.flush();
      return this.#parse(text);
    }

    this.#chunks.push({ text, lineCount });
    this.#lineCount += lineCount;
    this.#length += text.length;

    for (
      let oldest = this.#chunks[0];
      oldest && this.#lineCount - oldest.lineCount >= retainedLineCount;
      oldest = this.#chunks[0]
    ) {
      this.#chunks.shift();
      this.#lineCount -= oldest.lineCount;
      this.#length -= oldest.text.length;
      this.#parse(extractStyleSequences(oldest.text));
    }
  }

  flush(): void {
    for (const { text } of this.#chunks.splice(0)) this.#parse(text);
    this.#lineCount = 0;
    this.#length = 0;
  }
}
