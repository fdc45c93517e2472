import { LoaderCircle, Plug, Plus, Trash2, Unplug } from 'lucide-react';
import type { Machine } from '#protocol/machine';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useWorkspace } from '../api/workspace.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { showToast } from '../ui/toasts.ts';
import { AddMachine } from './AddMachine.tsx';
import { ConnectionStatus } from './ConnectionStatus.tsx';
import { DiagnosisDialog } from './DiagnosisDialog.tsx';
import { useMessages } from './messages.ts';

function RemoveMachine({ name }: { name: string }) {
  const t = useMessages();
  return (
    <FormDialog
      danger
      title={t('removeTitle', { name })}
      description={t('removeText')}
      action={t('remove')}
      submit={() => api('machineRemove', { name })}
      onDone={({ openTaskCount: count }) => showToast(t(count > 0 ? 'removed' : 'removedIdle', { name, count }))}
    />
  );
}

function MachineRow({ machine }: { machine: Machine }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { name, destination, status, lastContactAt } = machine;
  const isConnected = status === 'connected';
  const isBeingAdded = !isConnected && lastContactAt === null && !machine.error;

  return (
    <li className="machine-row stack">
      <div className="row">
        <div className="grow">
          <h3 className="truncate">{name}</h3>
          <p className="mono muted truncate">{destination}</p>
        </div>
        {isConnected ? (
          <>
            <Badge tone="success" icon={Plug}>
              {t('connected')}
            </Badge>
            <Button size="small" onClick={() => showDialog(<DiagnosisDialog name={name} />)}>
              {t('check')}
            </Button>
          </>
        ) : (
          <Badge icon={isBeingAdded ? LoaderCircle : Unplug}>
            {isBeingAdded ? t('adding') : tCommon('unreachable')}
          </Badge>
        )}
        <IconButton
          icon={Trash2}
          size="small"
          label={t('removeMachine', { name })}
          onClick={() => showDialog(<RemoveMachine name={name} />)}
        />
      </div>
      {!isConnected && !isBeingAdded && <ConnectionStatus machine={machine} />}
    </li>
  );
}

/** The section of Settings that adds, lists and removes other machines. */
export function Machines() {
  const t = useMessages();
  const machines = useWorkspace((workspace) => workspace.machines);
  // Only the request reports an invalid `machines.json`.
  const { error } = useApiQuery('machineList', {});

  return (
    <Section title={t('title')} text={t('text')}>
      <ErrorNotice error={error} />
      {machines.length > 0 && (
        <ul className="rows">
          {machines.map((machine) => (
            <MachineRow key={machine.name} machine={machine} />
          ))}
        </ul>
      )}
      <div className="row">
        <Button icon={Plus} onClick={() => showDialog(<AddMachine />)}>
          {t('add')}
        </Button>
      </div>
    </Section>
  );
}
