import type { CustomPrompt } from '#protocol/project';
import { TextArea } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

export const emptyPrompt: CustomPrompt = { shared: '', terminal1: '', terminal2: '' };

export function CustomPromptFields({
  value,
  onChange,
}: {
  value: CustomPrompt;
  onChange: (prompt: CustomPrompt) => void;
}) {
  const t = useMessages();
  const renderField = (part: keyof CustomPrompt) => (
    <TextArea
      label={t(`prompt.${part}`)}
      value={value[part]}
      onChange={(text) => onChange({ ...value, [part]: text })}
    />
  );

  return (
    <>
      {renderField('shared')}
      <div className="columns">
        {renderField('terminal1')}
        {renderField('terminal2')}
      </div>
    </>
  );
}
