import { useApiQuery } from '../api/queries.ts';
import { Select, TextField } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

interface BaseSelectProps {
  project: string;
  value: string;
  /** The label of the empty value. Without it, that is not offered. */
  emptyLabel?: (currentBranch: string | null | undefined) => string;
  /** A branch that is not offered. */
  omitted?: string;
  onChange: (base: string) => void;
}

export function BaseSelect({ project, value, emptyLabel, omitted, onChange }: BaseSelectProps) {
  const t = useMessages();
  const { data } = useApiQuery('projectBranches', { id: project });
  const branches = new Set([...(data?.branches ?? []), value].filter((name) => name !== '' && name !== omitted));
  return (
    <Select label={t('base')} value={value} onChange={onChange}>
      {emptyLabel && <option value="">{emptyLabel(data?.current)}</option>}
      {Array.from(branches, (name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
}

interface BranchFieldsProps {
  project: string;
  base: string;
  branch: string;
  onChange: (changes: { base: string } | { branch: string }) => void;
}

/** The base and the branch of a new worktree. An empty value takes the default. */
export function BranchFields({ project, base, branch, onChange }: BranchFieldsProps) {
  const t = useMessages();
  return (
    <div className="columns">
      <BaseSelect
        project={project}
        value={base}
        emptyLabel={(current) => t('currentHead') + (current ? ` (${current})` : '')}
        onChange={(name) => onChange({ base: name })}
      />
      <TextField
        mono
        label={t('branch')}
        placeholder={t('generatedBranch')}
        value={branch}
        onChange={(name) => onChange({ branch: name })}
      />
    </div>
  );
}
