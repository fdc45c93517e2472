import { useState } from 'react';
import { MAX_ROUND_LIMIT } from '#protocol/settings';
import { TextField } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';
import { useSave } from './useSave.ts';

/** Edits `roundLimit`, and saves a valid value when the field loses the focus. */
export function RoundLimitField({ roundLimit }: { roundLimit: number }) {
  const t = useMessages();
  const save = useSave();
  const [text, setText] = useState(String(roundLimit));
  const value = Number(text);
  const isValid = Number.isInteger(value) && value >= 1 && value <= MAX_ROUND_LIMIT;

  return (
    <TextField
      type="number"
      min={1}
      max={MAX_ROUND_LIMIT}
      label={t('roundLimit')}
      hint={t('roundLimitHint')}
      error={!isValid && t('roundLimitRange', { max: MAX_ROUND_LIMIT })}
      value={text}
      onChange={setText}
      onBlur={() => isValid && value !== roundLimit && save({ roundLimit: value })}
      onKeyDown={({ key, currentTarget }) => key === 'Enter' && currentTarget.blur()}
    />
  );
}
