import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { AppError } from '#protocol/errors';
import { api } from '../api/client.ts';
import { useWorkspace } from '../api/workspace.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { getProjectRoute } from '../shell/routes.ts';
import { showDialog } from '../ui/dialogs.ts';
import { Checkbox, Select } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useMessages } from './messages.ts';
import { PathField } from './PathField.tsx';

export const startAddProject = () => showDialog(<AddProject />);

export function AddProject({ initialMachine = '' }: { initialMachine?: string }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const machines = useWorkspace((workspace) => workspace.machines);
  /** Empty for the machine of this server. */
  const [machine, setMachine] = useState(initialMachine);
  const [rawInput, setRawInput] = useState('~/');
  /** `git init` is offered for the path that was last refused as a plain directory. */
  const [offer, setOffer] = useState<{ path: string; isAccepted: boolean }>();
  const path = rawInput.trim();
  const isOffered = offer?.path === path;

  const addProject = () =>
    api('projectOpen', {
      path,
      machine: machine || undefined,
      ...(isOffered && { initialize: offer.isAccepted }),
    }).catch((error: unknown) => {
      if (error instanceof AppError && error.code === 'NOT_A_REPOSITORY') setOffer({ path, isAccepted: false });
      throw error;
    });

  function selectMachine(name: string) {
    setMachine(name);
    setRawInput('~/');
    setOffer(undefined);
  }

  return (
    <FormDialog
      wide
      title={t('add')}
      action={t('addAction')}
      disabled={path === ''}
      submit={addProject}
      onDone={({ id }) => navigate(getProjectRoute(id))}
    >
      {machines.length > 0 && (
        <Select label={t('machine')} value={machine} onChange={selectMachine}>
          <option value="">{t('localMachine')}</option>
          {machines.map(({ name, status }) => (
            <option key={name} value={name} disabled={status !== 'connected'}>
              {status === 'connected' ? name : `${name} · ${tCommon('unreachable')}`}
            </option>
          ))}
        </Select>
      )}
      <PathField key={machine} machine={machine || null} hint={t('pathHint')} value={rawInput} onChange={setRawInput} />
      {isOffered && (
        <Checkbox
          label={t('initialize')}
          hint={t('initializeHint')}
          checked={offer.isAccepted}
          onChange={(isAccepted) => setOffer({ path, isAccepted })}
        />
      )}
    </FormDialog>
  );
}
