import type { Diagnosis } from '#protocol/doctor';
import { useApiQuery } from '../api/queries.ts';
import { AddProject } from '../projects/AddProject.tsx';
import { FindingList } from '../settings/Doctor.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog, showDialog } from '../ui/dialogs.ts';
import { Loading } from '../ui/EmptyState.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

/** The doctor's findings on machine `name`. `initialDiagnosis` is that of a machine that has just been added. */
export function DiagnosisDialog({ name, initialDiagnosis }: { name: string; initialDiagnosis?: Diagnosis }) {
  const t = useMessages();
  const { data, error } = useApiQuery('doctor', { machine: name }, { enabled: !initialDiagnosis });
  const diagnosis = initialDiagnosis ?? data;

  return (
    <Dialog
      wide
      title={t(initialDiagnosis ? 'addedTitle' : 'checkTitle', { name })}
      onClose={closeDialog}
      actions={
        <Button variant="primary" onClick={() => showDialog(<AddProject initialMachine={name} />)}>
          {t('addProject')}
        </Button>
      }
    >
      <ErrorNotice error={error} />
      {diagnosis ? <FindingList findings={diagnosis.findings} /> : !error && <Loading />}
    </Dialog>
  );
}
