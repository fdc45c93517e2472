/** Quotes text as Markdown code. */

function getLongestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

/** Returns a code block whose fence is longer than any backtick run in `text`. */
export function formatCodeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, getLongestBacktickRun(text) + 1));
  return `${fence}\n${text}\n${fence}`;
}

export function formatInlineCode(text: string): string {
  const ticks = '`'.repeat(getLongestBacktickRun(text) + 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return [ticks, text.replace(/\s*[\r\n]\s*/g, ' '), ticks].join(padding);
}
