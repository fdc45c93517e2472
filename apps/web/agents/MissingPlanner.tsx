import { Link } from 'wouter';
import { useApiQuery } from '../api/queries.ts';
import { useProject } from '../api/workspace.ts';
import { DemoButton } from '../onboarding/DemoButton.tsx';
import { SETTINGS_ROUTE } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { Copyable } from '../ui/Copyable.tsx';
import { Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

/** Shows how to install the default planner, or another one. Renders nothing if the default planner is installed. */
export function MissingPlanner({ project, withDemo }: { project?: string; withDemo?: boolean }) {
  const t = useMessages();
  const agents = useApiQuery('agentList', { project });
  const isRemote = Boolean(useProject(project)?.machine);
  const planners = agents.data?.agents.filter(({ canPlan }) => canPlan) ?? [];
  const planner = planners.find(({ name }) => name === agents.data?.defaultPlanner);
  if (!planner || planner.installed) return null;
  const alternative = planners.find(({ adapter, installed }) => adapter !== planner.adapter && !installed);

  return (
    <Notice tone="warning">
      <div className="field">
        <p>{t('plannerMissing', { agent: planner.label, command: planner.command })}</p>
        {planner.installCommand && <Copyable text={planner.installCommand} label={t('copyCommand')} />}
        {alternative?.installCommand && (
          <>
            <p>{t('alternativePlanner', { agent: alternative.label })}</p>
            <Copyable text={alternative.installCommand} label={t('copyCommand')} />
          </>
        )}
        <div className="row">
          <Button size="small" busy={agents.isFetching} onClick={() => void agents.refetch()}>
            {t('lookAgain')}
          </Button>
          {withDemo && <DemoButton size="small" />}
          {!isRemote && (
            <Link href={SETTINGS_ROUTE} className="button" data-variant="ghost" data-size="small">
              {t('setCommand')}
            </Link>
          )}
        </div>
      </div>
    </Notice>
  );
}
