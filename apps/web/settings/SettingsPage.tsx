import { languages } from '#machines/vocabulary';
import { useApiQuery } from '../api/queries.ts';
import { useLanguage } from '../i18n/i18n.ts';
import { Machines } from '../remotes/Machines.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { fontSizes, setPreferences, usePreferences } from '../shell/preferences.ts';
import { formatShortcut, shortcutNames } from '../shell/shortcuts.ts';
import { useMessages as useShellMessages } from '../shell/messages.ts';
import { Button } from '../ui/Button.tsx';
import { Select } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { Agents } from './Agents.tsx';
import { setLanguage, languageNames } from './changeSettings.ts';
import { Doctor } from './Doctor.tsx';
import { Notifications } from './Notifications.tsx';
import { ServerSettings } from './ServerSettings.tsx';
import { useMessages } from './messages.ts';
import './settings.css';

export function SettingsPage() {
  const t = useMessages();
  const tShell = useShellMessages();
  const language = useLanguage();
  const fontSize = usePreferences((preferences) => preferences.fontSize);
  const { data: settings, error } = useApiQuery('settingsGet', {});

  return (
    <>
      <PageHeader>
        <h1>{t('title')}</h1>
      </PageHeader>
      <div className="pane-body">
        <div className="page-column settings">
          <Section title={t('appearance')} text={t('appearanceText')}>
            <div className="columns">
              <Select
                label={t('language')}
                hint={t('languageHint')}
                value={language}
                onChange={(chosen) => setLanguage(languages.find((each) => each === chosen) ?? language)}
              >
                {languages.map((each) => (
                  <option key={each} value={each} lang={each}>
                    {languageNames[each]}
                  </option>
                ))}
              </Select>
              <Select
                label={t('fontSize')}
                value={fontSize}
                onChange={(size) => setPreferences({ fontSize: Number(size) })}
              >
                {fontSizes.map((size) => (
                  <option key={size} value={size}>
                    {size} px
                  </option>
                ))}
              </Select>
            </div>
            {settings && settings.language !== language && (
              <div className="row">
                <p className="muted">{t('rolesDiffer', { language: languageNames[settings.language] })}</p>
                <Button size="small" onClick={() => setLanguage(language)}>
                  {t('useThisLanguage')}
                </Button>
              </div>
            )}
            <ErrorNotice error={error} />
          </Section>
          {settings && !error && <Agents settings={settings} />}
          {settings && !error && <Notifications settings={settings} />}
          <Machines />
          <Doctor />
          <Section title={t('shortcuts')} text={t('shortcutsText')}>
            <dl className="shortcut-list">
              {shortcutNames.map((name) => (
                <div key={name} className="row">
                  <dt className="grow">{tShell(`shortcut.${name}`)}</dt>
                  <dd>
                    <kbd>{formatShortcut(name)}</kbd>
                  </dd>
                </div>
              ))}
            </dl>
          </Section>
          <ServerSettings />
        </div>
      </div>
    </>
  );
}
