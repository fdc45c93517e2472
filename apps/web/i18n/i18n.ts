import { createInstance } from 'i18next';
import { use } from 'react';
import { create } from 'zustand';
import type { Language } from '#machines/vocabulary';
import type { PlannerInfo } from '#protocol/planner';
import { usePreferences } from '../shell/preferences.ts';
import { getLocalizedPlannerValues, PlannerContext, removePlannerSpaces } from './planner.ts';

interface Resource {
  [key: string]: string | Resource;
}

/** The same keys as the English, but for the singular forms, which Chinese lacks. */
export type Translation<English> = {
  [Key in keyof English as Key extends `${string}_one` ? never : Key]: English[Key] extends string
    ? string
    : Translation<English[Key]>;
};

type KeyOf<Messages> = {
  [Key in keyof Messages & string]: Messages[Key] extends string
    ? Key extends `${infer Stem}_${'one' | 'other'}`
      ? Stem
      : Key
    : `${Key}.${KeyOf<Messages[Key]>}`;
}[keyof Messages & string];

/** `planner` is for a message about another Task than the current route's. */
type Translate<Messages> = (
  key: KeyOf<Messages>,
  values?: Record<string, string | number | undefined>,
  planner?: PlannerInfo | null,
) => string;

export const i18n = createInstance();

void i18n.init({
  fallbackLng: false,
  // An empty message is a translation, and i18next would show its key instead.
  returnEmptyString: true,
  resources: {},
  initAsync: false,
  // React escapes whatever it renders.
  interpolation: { escapeValue: false },
});

/** The language that the page shows. It follows the preferred language once that one's catalogs are loaded. */
const useLoadedLanguage = create<Language>(() => 'en');

export const useLanguage = (): Language => useLoadedLanguage();

/** Loads the catalogs of the preferred language, and switches to it. If the load fails, the page stays in English. */
export async function loadPreferredLanguage(): Promise<void> {
  const { language } = usePreferences.getState();
  if (language !== 'en') {
    const loaded = await import('./catalogs.zh-CN.ts').catch(() => null);
    if (!loaded) return;
    for (const [namespace, catalog] of Object.entries(loaded.catalogs))
      i18n.addResourceBundle(language, namespace, catalog);
  }
  if (usePreferences.getState().language === language) useLoadedLanguage.setState(language);
}

usePreferences.subscribe(({ language }, previous) => {
  if (language !== previous.language) void loadPreferredLanguage();
});

/**
 * Registers a feature's English messages when its module loads, and returns the hook that translates their keys.
 * `feature` is the name of the directory whose `messages.zh-CN.ts` has the Chinese.
 */
export function defineMessages<Messages extends Resource>(feature: string, en: Messages) {
  i18n.addResourceBundle('en', feature, en);

  return function useTexts(): Translate<Messages> {
    const language = useLanguage();
    const routePlanner = use(PlannerContext);
    const t = i18n.getFixedT(language, feature);

    return (key, values = {}, planner = routePlanner) => {
      const text = t(String(key), { ...getLocalizedPlannerValues(language, planner), ...values });
      return language === 'en' || planner?.resumeCommand ? text : removePlannerSpaces(text);
    };
  };
}
