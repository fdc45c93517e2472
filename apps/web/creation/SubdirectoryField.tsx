import { useId } from 'react';
import type { Project } from '#protocol/project';
import { useApiQuery } from '../api/queries.ts';
import { TextField } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

interface SubdirectoryFieldProps {
  project: Project;
  value: string;
  /** True while a Conversation decides the directory. */
  disabled: boolean;
  onChange: (subdirectory: string) => void;
}

/** Suggests the directories under the path up to the last slash. */
export function SubdirectoryField({ project, value, disabled, onChange }: SubdirectoryFieldProps) {
  const t = useMessages();
  const listId = useId();
  const parent = value.slice(0, value.lastIndexOf('/') + 1);
  const { data } = useApiQuery('folderList', {
    path: `${project.path}/${parent}`,
    machine: project.machine ?? undefined,
  });

  return (
    <>
      <TextField
        mono
        label={t('subdirectory')}
        hint={t(disabled ? 'subdirectoryOfConversation' : 'subdirectoryHint')}
        placeholder={disabled ? undefined : 'packages/app'}
        list={listId}
        disabled={disabled}
        value={value}
        onChange={onChange}
      />
      <datalist id={listId}>
        {data?.folders.map(({ name, repository }) => !repository && <option key={name} value={parent + name} />)}
      </datalist>
    </>
  );
}
