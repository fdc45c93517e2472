import { ShieldCheck, ShieldOff } from 'lucide-react';
import { DEMO_EXECUTOR } from '#protocol/demo';
import type { AgentSummary } from '#protocol/settings';
import { Mark } from '../ui/Badge.tsx';
import { Select } from '../ui/Field.tsx';
import { useMessages } from './messages.ts';

interface ExecutorSelectProps {
  agents: AgentSummary[];
  /** An agent name, or the empty string for `automatic`. */
  value: string;
  onChange: (name: string) => void;
  label?: string;
  /** Adds an "automatic" option, which resolves to `agentName`. */
  automatic?: { agentName: string | null };
}

export const isAgentRemoved = (agents: AgentSummary[], agentName: string): boolean =>
  agents.length > 0 && agentName !== DEMO_EXECUTOR && agents.every(({ name }) => name !== agentName);

/** Selects an executor, and shows whether it is sandboxed. */
export function ExecutorSelect({ agents, value, onChange, label, automatic }: ExecutorSelectProps) {
  const t = useMessages();
  const selectedAgent = agents.find(({ name }) => name === (value || automatic?.agentName));

  const sandbox = selectedAgent && (
    <span className="row">
      {selectedAgent.sandboxed ? <Mark tone="success" icon={ShieldCheck} /> : <Mark tone="warning" icon={ShieldOff} />}
      {t(selectedAgent.sandboxed ? 'inSandbox' : 'outsideSandbox', { agent: selectedAgent.label })}
    </span>
  );

  return (
    <Select label={label ?? t('executor')} hint={sandbox} value={value} onChange={onChange}>
      {automatic ? <option value="">{t('automatic')}</option> : value === '' && <option value="" />}
      {value !== '' && !selectedAgent && (
        <option value={value} disabled={isAgentRemoved(agents, value)}>
          {value}
          {isAgentRemoved(agents, value) && ` · ${t('removed')}`}
        </option>
      )}
      {agents.map(({ name, label: agent, installed, sandboxed }) => (
        <option key={name} value={name} disabled={!installed}>
          {agent} · {t(installed ? (sandboxed ? 'sandboxed' : 'notSandboxed') : 'notInstalled')}
        </option>
      ))}
    </Select>
  );
}
