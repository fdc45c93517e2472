import type { Language } from '#machines/vocabulary';

const headings: Record<Language, string> = { en: "The user's note:", 'zh-CN': '用户的说明：' };

/** Appends the `note` that the user wrote with a verdict, if any, to the `notice` of that verdict. */
export const appendUserNote = (language: Language, notice: string, note: string): string =>
  note ? `${notice}\n\n${headings[language]}\n${note}` : notice;
