import type { OperationResult } from '#shared/api-client';
import type { Project } from '#protocol/project';
import { api } from '../api/client.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { closeDialog, showDialog } from '../ui/dialogs.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { AgentCommands } from './AgentCommands.tsx';
import { useMessages } from './messages.ts';

function ImportResultDialog({
  project,
  imported,
  skipped,
  agentCommands,
}: OperationResult<'importRun'> & { project: Project }) {
  const t = useMessages();
  const remarks = [...imported.flatMap(({ file, note }) => (note ? { file, reason: note } : [])), ...skipped];

  return (
    <Dialog
      wide
      title={t('importTitle')}
      description={t('outcome', { imported: imported.length, skipped: skipped.length })}
      onClose={closeDialog}
      onSubmit={closeDialog}
      actions={
        <Button data-autofocus type="submit" variant="primary">
          {t('done')}
        </Button>
      }
    >
      {remarks.map(({ file, reason }) => (
        <div key={file + reason}>
          <p className="mono prose">{file.slice(project.path.length + 1)}</p>
          <p className="hint">{reason}</p>
        </div>
      ))}
      {agentCommands && <AgentCommands project={project} {...agentCommands} />}
    </Dialog>
  );
}

export function ImportDialog({ project }: { project: Project }) {
  const t = useMessages();
  return (
    <FormDialog
      title={t('importTitle')}
      description={t('importText', { name: project.name })}
      action={t('importAction')}
      submit={() => api('importRun', { path: project.path, machine: project.machine ?? undefined })}
      onDone={(report) => showDialog(<ImportResultDialog project={project} {...report} />)}
    />
  );
}
