/** Quotes and escapes agent-written text, so that it cannot affect the surrounding Markdown. */
import MarkdownIt, { type Env, type Token } from 'markdown-it';
import { formatCodeBlock } from '#shared/prompts/markdown-code';

/** Occurrences of `<` and `[` in one quote. Parsing 256 KiB of them would block the server for seconds. */
const MAX_BRACKET_COUNT = 2000;

/** `default` adds GitHub's tables, in which a `|` ends a code span. */
const parsers = (['commonmark', 'default'] as const).map((preset) => {
  const parser = new MarkdownIt(preset, { html: true });
  // A renderer parses every link, and removes unsafe ones afterwards.
  parser.validateLink = () => true;
  return parser;
});

const codeTypes = new Set(['code_inline', 'code_block', 'fence']);

/** Returns the tokens from all `parsers`, including inline tokens. */
const parseTokens = (markdown: string, env: Env = {}): Token[] =>
  parsers.flatMap((parser) => parser.parse(markdown, env)).flatMap((token) => token.children ?? token);

function prefixLines(text: string): string {
  return text
    .split(/\r\n?|\n/)
    .map((line) => (line ? `> ${line}` : '>'))
    .join('\n');
}

/** Inline tokens have no source offsets, so each `<` is replaced with its offset for the parse. */
function escapeOutsideCode(markdown: string): string {
  const replaceBrackets = (replace: (offset: number) => string) =>
    markdown.replace(/\\[\\<]|</g, (match, offset: number) => (match === '<' ? replace(offset) : match));
  const code = parseTokens(replaceBrackets((offset) => `&lt;\ue000${offset};`))
    .filter(({ type }) => codeTypes.has(type))
    .map(({ content }) => content);
  const codeOffsets = new Set(code.join('\n').match(/(?<=\ue000)\d+/g));
  return replaceBrackets((offset) => (codeOffsets.has(String(offset)) ? '<' : '&lt;'));
}

/** A link label with a backtick applies to the whole document, and could break a code span in another quote. */
function canRenderHtml(markdown: string): boolean {
  const env: Env = {};
  const hasHtml = parseTokens(markdown, env).some(({ type }) => type.startsWith('html_'));
  return hasHtml || Object.keys(env.references ?? {}).some((label) => label.includes('`'));
}

/**
 * Formats `text` as a blockquote that preserves its Markdown. HTML could extend past the blockquote, so it is escaped
 * outside code. If a renderer could still parse any part as HTML, all of `text` is quoted as a code block.
 */
export function toBlockquote(text: string): string {
  const trimmed = text.replace(/^\s*\n/, '').trimEnd();
  const quote = prefixLines(trimmed);
  const bracketCount = quote.match(/[<[]/g)?.length ?? 0;
  if (bracketCount === 0) return quote;
  const escaped = bracketCount <= MAX_BRACKET_COUNT ? escapeOutsideCode(quote) : null;
  return escaped === null || canRenderHtml(escaped) ? prefixLines(formatCodeBlock(trimmed)) : escaped;
}

export const escapeMarkdown = (text: string): string => text.replace(/[\\`*_[\]<>#&~|]/g, '\\$&');
