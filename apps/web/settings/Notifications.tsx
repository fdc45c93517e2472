import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Settings } from '#protocol/settings';
import { api } from '../api/client.ts';
import { canNotify } from '../attention/Announcer.tsx';
import { setPreferences, usePreferences } from '../shell/preferences.ts';
import { Button } from '../ui/Button.tsx';
import { Checkbox, TextField } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { showToast } from '../ui/toasts.ts';
import { useFormChanges } from '../ui/useFormChanges.ts';
import { waitForSettingsSave } from './changeSettings.ts';
import { findWordsError, formatWords, parseWords } from './fields.ts';
import { useMessages } from './messages.ts';
import { useSave } from './useSave.ts';

export function Notifications({ settings: { notifyCommand } }: { settings: Settings }) {
  const t = useMessages();
  const save = useSave();
  const isEnabled = usePreferences(({ notifications }) => notifications);
  const [blocked, setBlocked] = useState(false);

  const savedLine = notifyCommand ? formatWords([notifyCommand.command, ...notifyCommand.args]) : '';
  const { values, setFields, clearChanges } = useFormChanges({ line: savedLine });
  const words = parseWords(values.line);
  const wordsError = findWordsError(values.line);

  // The click moves the focus out of the field, which saves it first.
  const test = useMutation({
    mutationFn: () => waitForSettingsSave().then(() => api('notificationTest', {})),
    onSuccess: () => showToast(t('notificationSent')),
  });

  async function setNotifications(notifications: boolean) {
    if (notifications && 'Notification' in window) await Notification.requestPermission();
    setBlocked(notifications && !canNotify());
    setPreferences({ notifications: notifications && canNotify() });
  }

  function saveCommand() {
    if (!words) return;
    if (formatWords(words) === savedLine) return clearChanges();
    const [command, ...args] = words;
    save({ notifyCommand: command === undefined ? undefined : { command, args } }, clearChanges);
  }

  return (
    <Section title={t('notifications')} text={t('notificationsText')}>
      <Checkbox
        label={t('browserNotifications')}
        hint={blocked && t('notificationsBlocked')}
        checked={isEnabled && canNotify()}
        onChange={(checked) => void setNotifications(checked)}
      />
      <TextField
        mono
        label={t('notifyCommand')}
        hint={t('notifyCommandHint')}
        placeholder="notify-send"
        error={wordsError && t(wordsError)}
        value={values.line}
        onChange={(line) => setFields({ line })}
        onBlur={saveCommand}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
      />
      <div className="row">
        <Button busy={test.isPending} disabled={!words?.length} onClick={() => test.mutate()}>
          {t('testNotification')}
        </Button>
      </div>
      <ErrorNotice error={test.error} />
    </Section>
  );
}
