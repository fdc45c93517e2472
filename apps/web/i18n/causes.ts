import { i18n, useLanguage } from './i18n.ts';

/** Bounds the time of matching a cause that quotes a program's output. Later text is left as it is. */
const MAX_MATCHED_LENGTH = 4000;

/** Matches `template` at the start of a text, up to the end of a sentence. */
const toPattern = (template: string) => {
  const literals = template.split(/\{\d\}/).map((literal) => RegExp.escape(literal));
  return new RegExp(`^${literals.join('(.+?)')}(?: |$)`, 's');
};

/** Translates the leading sentences of `cause` that match `templates`. Undefined if the first one matches none. */
function translateCause(cause: string, templates: Record<string, string>): string | undefined {
  for (const [template, translation] of Object.entries(templates)) {
    const match = toPattern(template).exec(cause.slice(0, MAX_MATCHED_LENGTH));
    if (!match) continue;
    const rest = cause.slice(match[0].length);
    const sentence = translation.replace(/\{(\d)\}/g, (_, index) => match[Number(index) + 1] ?? '');
    return sentence + (translateCause(rest, templates) ?? rest);
  }
  return undefined;
}

/** Translates a cause from the server. Returns undefined in English, and for a cause that the catalog lacks. */
export function useCauseTranslation(): (cause: string) => string | undefined {
  const templates = i18n.getResourceBundle(useLanguage(), 'causes') as Record<string, string> | undefined;
  return (cause) => templates && translateCause(cause, templates);
}
