/** Splits texts and queries into the tokens of the index. A query's token matches each token that it is a prefix of. */

/** In code points. FTS5 allows 31 prefix indexes, and each length has one. Longer tokens are truncated. */
export const MAX_TOKEN_LENGTH = 30;

/** Scripts that have no spaces between words, and emoji. Each character is indexed together with the next. */
const UNSPACED_CLASS = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー\p{Extended_Pictographic}]`;
const WORD_PATTERN = new RegExp(String.raw`(${UNSPACED_CLASS}+)|[[\p{L}\p{N}\p{M}]--${UNSPACED_CLASS}]+`, 'gv');

/** The start of each later part of an identifier: `parseHTTPHeader2` has `HTTP`, `Header` and `2`. */
const PART_PATTERN = /(?<=\p{Ll})\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll})|(?<=\p{L})\p{N}|(?<=\p{N})\p{L}/gu;

/** Diacritics, and the ASCII punctuation that a compatibility decomposition can add and FTS5 would split at. */
const IGNORED_PATTERN = /[\u0300-\u036f]|[\p{ASCII}--[a-z\d]]/gv;

const wordSegmenter = new Intl.Segmenter('zh', { granularity: 'word' });

export interface Token {
  value: string;
  /** Its range in the text, in UTF-16 code units. */
  start: number;
  end: number;
}

/** Folds case, width and diacritics. The result can be empty. */
function normalizeToken(source: string): string {
  if (source.length <= MAX_TOKEN_LENGTH && /^[\w\u4e00-\u9fff]*$/.test(source)) return source.toLowerCase();
  const folded = source.normalize('NFKD').toLowerCase().replaceAll('ς', 'σ').replace(IGNORED_PATTERN, '');
  return Array.from(folded).slice(0, MAX_TOKEN_LENGTH).join('');
}

/** Each character with the next one, and the last character alone. */
const listBigrams = (run: string): string[] =>
  Array.from(run).map((character, index, characters) => character + (characters[index + 1] ?? ''));

export function listTokens(text: string): Token[] {
  const tokens: Token[] = [];
  function addToken(source: string, start: number): void {
    const value = normalizeToken(source);
    if (value) tokens.push({ value, start, end: start + source.length });
  }

  for (const { 0: word, 1: unspacedRun, index } of text.matchAll(WORD_PATTERN)) {
    if (unspacedRun) {
      let start = index;
      for (const bigram of listBigrams(unspacedRun)) {
        addToken(bigram, start);
        start += (bigram.codePointAt(0) ?? 0) > 0xffff ? 2 : 1;
      }
      continue;
    }
    addToken(word, index);
    if (/^.[a-z]*$/.test(word) && !/^\d/.test(word)) continue;
    for (const part of word.matchAll(PART_PATTERN))
      addToken(word.slice(part.index, part.index + 2 * MAX_TOKEN_LENGTH), index + part.index);
  }
  return tokens;
}

/** Adjacent one-character segments are joined: they are usually one word that the dictionary lacks. */
function splitUnspacedRun(run: string): string[] {
  const words: string[] = [];
  let wasSingle = false;
  for (const { segment } of wordSegmenter.segment(run)) {
    const isSingle = Array.from(segment).length === 1;
    words.push((isSingle && wasSingle ? (words.pop() ?? '') : '') + segment);
    wasSingle = isSingle;
  }
  return words;
}

/** The tokens that must all be in one passage: a word, or the parts of a path or of a hyphenated name. */
export type Term = string[];

export function parseQuery(query: string): Term[] {
  const terms = query.split(/[\s，。、；]+/).flatMap((chunk) => {
    const matches = [...chunk.matchAll(WORD_PATTERN)];
    const unspacedWords = matches.flatMap(([, run]) => (run ? splitUnspacedRun(run) : []));
    return [
      matches.flatMap(([word, run]) => (run ? [] : word)),
      ...unspacedWords.map(listBigrams).map((bigrams) => (bigrams.length > 1 ? bigrams.slice(0, -1) : bigrams)),
    ];
  });
  return terms.map((term) => term.map(normalizeToken).filter(Boolean)).filter((term) => term.length > 0);
}
