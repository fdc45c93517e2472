import type { AgentSummary } from '#protocol/settings';
import { Select } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

interface PlannerSelectProps {
  agents: AgentSummary[];
  value: string;
  onChange: (name: string) => void;
}

/** Selects one of the `agents` that can plan. */
export function PlannerSelect({ agents, value, onChange }: PlannerSelectProps) {
  const t = useMessages();
  return (
    <Select label={t('planner')} value={value} onChange={onChange}>
      {agents
        .filter(({ canPlan }) => canPlan)
        .map(({ name, label: agent, installed }) => (
          <option key={name} value={name} disabled={!installed}>
            {installed ? agent : `${agent} · ${t('notInstalled')}`}
          </option>
        ))}
    </Select>
  );
}
