import { isSameName, type AgentSummary, type Settings } from '#protocol/settings';
import { Checkbox } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';
import { useSave } from './useSave.ts';

/** Edits `fallbackExecutors`. An agent is appended when it is selected, and its label shows its position. */
export function FallbackExecutors({ agents, settings }: { agents: AgentSummary[]; settings: Settings }) {
  const t = useMessages();
  const save = useSave();
  const { fallbackExecutors } = settings;

  return (
    <div className="field" role="group" aria-label={t('fallbackExecutors')}>
      <h3>{t('fallbackExecutors')}</h3>
      <p className="hint">{t('fallbackExecutorsHint')}</p>
      {agents.map(({ name, label, installed }) => {
        const index = fallbackExecutors.findIndex((selectedName) => isSameName(selectedName, name));
        const others = fallbackExecutors.filter((selectedName) => !isSameName(selectedName, name));
        return (
          (installed || index >= 0) && (
            <Checkbox
              key={name}
              label={index < 0 ? label : `${index + 1}. ${label}`}
              checked={index >= 0}
              onChange={(isChecked) => save({ fallbackExecutors: isChecked ? [...others, name] : others })}
            />
          )
        );
      })}
    </div>
  );
}
