import { Circle, CircleCheck, LoaderCircle } from 'lucide-react';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { useWorkspace } from '../api/workspace.ts';
import { Mark } from '../ui/Badge.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { TextField } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { DiagnosisDialog } from './DiagnosisDialog.tsx';
import { MachineError } from './MachineError.tsx';
import { useMessages } from './messages.ts';

const steps = ['connecting', 'probing', 'copying', 'starting', 'checking'] as const;

function Progress({ name }: { name: string }) {
  const t = useMessages();
  const machine = useWorkspace(({ machines }) => machines.find((each) => each.name === name));
  // A connected machine has no step between `starting` and `checking`.
  const currentIndex = steps.indexOf(machine?.step ?? (machine?.status === 'connected' ? 'checking' : 'connecting'));

  return (
    <ol className="machine-steps" aria-label={t('progress')} aria-live="polite">
      {steps.map((step, index) => (
        <li key={step} className="row" aria-current={index === currentIndex ? 'step' : undefined}>
          {index < currentIndex && <Mark tone="success" icon={CircleCheck} label={t('done')} />}
          {index === currentIndex && <Mark tone="accent" icon={LoaderCircle} />}
          {index > currentIndex && <Mark tone="neutral" icon={Circle} />}
          {t(`step.${step}`)}
        </li>
      ))}
    </ol>
  );
}

export function AddMachine() {
  const t = useMessages();
  const [fields, setFields] = useState({ name: '', destination: '', sshConfig: '' });
  const [request, setRequest] = useState<{ isPending?: boolean; error?: unknown }>({});
  const name = fields.name.trim().toLowerCase();

  async function addMachine() {
    setRequest({ isPending: true });
    try {
      return await api('machineAdd', { ...fields, sshConfig: fields.sshConfig.trim() || null });
    } catch (error) {
      setRequest({ error });
      throw error;
    }
  }

  const renderField = (field: keyof typeof fields, placeholder?: string) => (
    <TextField
      mono
      label={t(field)}
      hint={t(`${field}Hint`)}
      placeholder={placeholder}
      readOnly={request.isPending}
      value={fields[field]}
      onChange={(text) => setFields({ ...fields, [field]: text })}
    />
  );

  return (
    <FormDialog
      wide
      title={t('add')}
      description={t('addText')}
      action={t('addAction')}
      disabled={name === '' || fields.destination.trim() === ''}
      submit={addMachine}
      isFieldError={() => true}
      onDone={({ diagnosis }) => showDialog(<DiagnosisDialog name={name} initialDiagnosis={diagnosis} />)}
    >
      <div className="columns">
        {renderField('name', 'big')}
        {renderField('destination', 'me@big.example.com')}
      </div>
      {renderField('sshConfig')}
      {request.isPending && <Progress name={name} />}
      {request.error !== undefined && <MachineError tone="danger" error={request.error} />}
    </FormDialog>
  );
}
