import { Plus, Trash2 } from 'lucide-react';
import { isSameName, type AgentSummary, type Settings } from '#protocol/settings';
import { ExecutorSelect } from '../agents/ExecutorSelect.tsx';
import { PlannerSelect } from '../agents/PlannerSelect.tsx';
import { useApiQuery } from '../api/queries.ts';
import { Badge } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { AgentDialog, findAgentKey } from './AgentDialog.tsx';
import { changeSettings } from './changeSettings.ts';
import { FallbackExecutors } from './FallbackExecutors.tsx';
import { formatWords } from './fields.ts';
import { useMessages } from './messages.ts';
import { ParallelLimit } from './ParallelLimit.tsx';
import { RoundLimitField } from './RoundLimitField.tsx';
import { useSave } from './useSave.ts';

function RemoveAgent({ agent }: { agent: AgentSummary }) {
  const t = useMessages();
  const remove = () =>
    changeSettings((settings) => ({
      agents: Object.fromEntries(
        Object.entries(settings.agents).filter(([key]) => key !== findAgentKey(settings, agent.name)),
      ),
      planner: isSameName(settings.planner, agent.name) ? undefined : settings.planner,
      executor: isSameName(settings.executor ?? '', agent.name) ? undefined : settings.executor,
      fallbackExecutors: settings.fallbackExecutors.filter((name) => !isSameName(name, agent.name)),
    }));

  return (
    <FormDialog
      danger
      title={t('removeTitle', { name: agent.label })}
      description={t('removeText')}
      action={t('remove')}
      submit={remove}
    />
  );
}

export function Agents({ settings }: { settings: Settings }) {
  const t = useMessages();
  const save = useSave();
  const { data, error } = useApiQuery('agentList', {});
  const agents = data?.agents ?? [];
  const edit = (agent?: AgentSummary) => showDialog(<AgentDialog agent={agent} agents={agents} settings={settings} />);

  return (
    <>
      <Section title={t('agents')} text={t('agentsText')}>
        <ErrorNotice error={error} />
        <ul className="rows">
          {agents.map((agent) => (
            <li key={agent.name} className="row">
              <div className="grow">
                <h3>{agent.label}</h3>
                <p className="mono muted truncate">
                  {formatWords([
                    agent.command,
                    ...(settings.agents[findAgentKey(settings, agent.name) ?? '']?.args ?? []),
                  ])}
                </p>
              </div>
              {!agent.installed && <Badge>{t('notInstalled')}</Badge>}
              {agent.name !== agent.adapter && (
                <IconButton
                  icon={Trash2}
                  size="small"
                  label={t('removeAgent', { name: agent.label })}
                  onClick={() => showDialog(<RemoveAgent agent={agent} />)}
                />
              )}
              <Button size="small" aria-label={t('editAgent', { name: agent.label })} onClick={() => edit(agent)}>
                {t('edit')}
              </Button>
            </li>
          ))}
        </ul>
        <div className="row">
          <Button icon={Plus} onClick={() => edit()}>
            {t('addAgent')}
          </Button>
        </div>
      </Section>

      <Section title={t('tasks')}>
        <div className="columns">
          <ExecutorSelect
            label={t('defaultExecutor')}
            agents={agents}
            automatic={{ agentName: data?.defaultExecutor ?? null }}
            value={settings.executor === undefined ? '' : (data?.defaultExecutor ?? '')}
            onChange={(name) => save({ executor: name || undefined })}
          />
          <RoundLimitField key={settings.roundLimit} roundLimit={settings.roundLimit} />
          <ParallelLimit value={settings.parallelLimit} onChange={(parallelLimit) => save({ parallelLimit })} />
          <PlannerSelect
            agents={agents}
            value={data?.defaultPlanner ?? settings.planner}
            onChange={(planner) => save({ planner })}
          />
        </div>
        <FallbackExecutors agents={agents} settings={settings} />
      </Section>
    </>
  );
}
