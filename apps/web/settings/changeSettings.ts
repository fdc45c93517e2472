import type { Language } from '#machines/vocabulary';
import type { Settings } from '#protocol/settings';
import { api } from '../api/client.ts';
import { queries, invalidateOperation } from '../api/queries.ts';
import { setPreferences } from '../shell/preferences.ts';
import { showFailure } from '../ui/toasts.ts';

let lastChange: Promise<unknown> = Promise.resolve();

export const waitForSettingsSave = () => lastChange;

/** Updates config.json. Updates are serialized and each rereads the file, so that no concurrent edit is overwritten. */
export function changeSettings(change: (settings: Settings) => Partial<Settings>): Promise<void> {
  const saved = lastChange.then(async () => {
    const settings = await api('settingsGet', {});
    queries.setQueryData(['settingsGet', {}], await api('settingsSave', { ...settings, ...change(settings) }));
    invalidateOperation('agentList');
    invalidateOperation('doctor');
  });
  lastChange = saved.catch(() => {});
  return saved;
}

/** Each name is in its own language, so that it is recognizable whatever the current language is. */
export const languageNames: Record<Language, string> = { en: 'English', 'zh-CN': '简体中文' };

/** Sets the page's language, and with it that of the agents' roles. */
export function setLanguage(language: Language) {
  setPreferences({ language });
  changeSettings(() => ({ language })).catch(showFailure);
}
