import { useId } from 'react';
import type { ModelSelection } from '#protocol/model';
import type { AgentSummary } from '#protocol/settings';
import { TextField } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

/** A selection belongs to `agent`, so that one CLI's model is never sent to another. */
export type ModelDraft = ModelSelection & { agent?: string };

/** The part of `draft` that applies to the agent `name`. */
export const toModelSelection = (draft: ModelDraft | undefined, name: string | undefined): ModelSelection =>
  draft?.agent === name ? { model: draft?.model?.trim() || undefined, effort: draft?.effort?.trim() || undefined } : {};

interface ModelFieldsProps {
  slot: 'planner' | 'executor';
  agent: AgentSummary | undefined;
  value: ModelDraft | undefined;
  onChange: (draft: ModelDraft) => void;
}

export function ModelFields({ slot, agent, value, onChange }: ModelFieldsProps) {
  const t = useMessages();
  const listId = useId();
  if (!agent) return null;
  const draft = value?.agent === agent.name ? value : { agent: agent.name };

  return (
    <div className="columns">
      {(['model', 'effort'] as const).map((field) => {
        const isSupported = agent.modelFields.includes(field);
        return (
          <TextField
            key={field}
            mono
            label={t(`${slot}.${field}`)}
            placeholder={t(isSupported ? 'agentDefault' : 'noOption', { agent: agent.label })}
            disabled={!isSupported}
            list={field === 'effort' ? listId : undefined}
            value={draft[field] ?? ''}
            onChange={(text) => onChange({ ...draft, [field]: text })}
          />
        );
      })}
      <datalist id={listId}>
        {agent.effortLevels.map((level) => (
          <option key={level} value={level} />
        ))}
      </datalist>
    </div>
  );
}
