import { useState } from 'react';
import { api } from '../api/client.ts';
import { useApiQuery, useOperation } from '../api/queries.ts';
import { saveToken } from '../api/token.ts';
import { useWorkspace } from '../api/workspace.ts';
import { Button } from '../ui/Button.tsx';
import { Copyable } from '../ui/Copyable.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { Checkbox } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { Section } from '../ui/Section.tsx';
import { useMessages } from './messages.ts';
import { useSave } from './useSave.ts';

function StopServerDialog() {
  const t = useMessages();
  const [all, setAll] = useState(false);

  return (
    <FormDialog
      danger
      title={t('stopTitle')}
      description={t('stopText')}
      action={t('stop')}
      submit={() => api('serverStop', { all })}
    >
      <Checkbox label={t('stopAll')} checked={all} onChange={setAll} />
    </FormDialog>
  );
}

function RotateTokenDialog() {
  const t = useMessages();
  const rotateToken = async () => saveToken((await api('tokenRotate', {})).token);
  return (
    <FormDialog
      danger
      title={t('rotateTitle')}
      description={t('rotateText')}
      action={t('rotate')}
      submit={rotateToken}
    />
  );
}

export function ServerSettings() {
  const t = useMessages();
  const server = useWorkspace((workspace) => workspace.server);
  const link = useOperation('linkCreate');
  const { data: settings } = useApiQuery('settingsGet', {});
  const save = useSave();

  return (
    <Section title={t('server')} text={t('serverText', { version: server?.version, home: server?.home })}>
      {settings && (
        <Checkbox
          label={t('reopenOnStart')}
          hint={t('reopenOnStartHint')}
          checked={settings.reopenOnStart}
          onChange={(reopenOnStart) => save({ reopenOnStart })}
        />
      )}
      <div className="row settings-buttons">
        <Button busy={link.isPending} onClick={() => link.mutate({})}>
          {t('newLink')}
        </Button>
        <Button onClick={() => showDialog(<RotateTokenDialog />)}>{t('rotate')}</Button>
        <Button onClick={() => showDialog(<StopServerDialog />)}>{t('stop')}</Button>
      </div>
      {link.data && (
        <div className="field">
          {/* Behind a tunnel or a proxy, the address that works is this page's, and not the server's own. */}
          <Copyable text={`${location.origin}/${new URL(link.data.link).hash}`} label={t('copyLink')} />
          <p className="hint">{t('linkHint')}</p>
        </div>
      )}
    </Section>
  );
}
