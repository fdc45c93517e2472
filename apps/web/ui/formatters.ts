/** Cached `Intl` formatters. Constructing one costs far more than using it, which a long list multiplies. */
import type { Language } from '#machines/vocabulary';

const createFormatters = (language: Language) => ({
  number: new Intl.NumberFormat(language),
  compactNumber: new Intl.NumberFormat(language, { notation: 'compact' }),
  dateTime: new Intl.DateTimeFormat(language, { dateStyle: 'medium', timeStyle: 'medium' }),
  relativeTime: new Intl.RelativeTimeFormat(language, { style: 'narrow' }),
  duration: new Intl.DurationFormat(language, { style: 'narrow' }),
});

const formattersByLanguage: Partial<Record<Language, ReturnType<typeof createFormatters>>> = {};

export const getFormatters = (language: Language) => (formattersByLanguage[language] ??= createFormatters(language));
