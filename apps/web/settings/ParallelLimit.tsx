import { MAX_PARALLEL_SUBTASKS } from '#machines/vocabulary';
import { Select } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

const choices = Array.from({ length: MAX_PARALLEL_SUBTASKS }, (_, index) => index + 1);

export function ParallelLimit({ value, onChange }: { value: number; onChange: (parallelLimit: number) => void }) {
  const t = useMessages();
  return (
    <Select
      label={t('parallelLimit')}
      hint={t('parallelLimitHint')}
      value={value}
      onChange={(choice) => onChange(Number(choice))}
    >
      {choices.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </Select>
  );
}
