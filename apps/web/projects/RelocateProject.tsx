import { useState } from 'react';
import type { Project } from '#protocol/project';
import type { OperationResult } from '#shared/api-client';
import { api } from '../api/client.ts';
import { invalidateOperation } from '../api/queries.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { showToast } from '../ui/toasts.ts';
import { useMessages } from './messages.ts';
import { PathField } from './PathField.tsx';

export function RelocateProject({ project }: { project: Project }) {
  const t = useMessages();
  const [rawInput, setRawInput] = useState(project.path.slice(0, -project.name.length));
  const path = rawInput.trim();

  function handleDone({ project: { path: newPath }, unlinkedWorktrees }: OperationResult<'projectRelocate'>) {
    invalidateOperation();
    showToast(t('relocated', { path: newPath }));
    if (unlinkedWorktrees.length > 0) showToast(t('unlinkedWorktrees', { paths: unlinkedWorktrees.join(', ') }));
  }

  return (
    <FormDialog
      wide
      title={t('relocateTitle', { name: project.name })}
      description={t('relocateText')}
      action={t('relocateAction')}
      disabled={path === ''}
      submit={() => api('projectRelocate', { project: project.id, path })}
      onDone={handleDone}
    >
      <PathField
        machine={project.machine}
        hint={t('relocateHint', { path: project.path })}
        value={rawInput}
        onChange={setRawInput}
      />
    </FormDialog>
  );
}
