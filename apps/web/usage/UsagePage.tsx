import { useState } from 'react';
import { Link } from 'wouter';
import { DEFAULT_USAGE_DAYS } from '#protocol/limits';
import type { UsageReport } from '#protocol/usage';
import { useApiQuery } from '../api/queries.ts';
import { getProjectLabel } from '../projects/projectLabel.ts';
import { MissingMachines } from '../remotes/MissingMachines.tsx';
import { PageHeader } from '../shell/PageHeader.tsx';
import { getTaskRoute } from '../shell/routes.ts';
import { LoadError, Loading } from '../ui/EmptyState.tsx';
import { Select } from '../ui/Field.tsx';
import { Section } from '../ui/Section.tsx';
import { useMessages } from './messages.ts';
import { QuotaList } from './QuotaList.tsx';
import { UsageTable } from './UsageTable.tsx';
import './usage.css';

const dayCounts = [1, 7, DEFAULT_USAGE_DAYS, 90, 365];

function UsageTables({ report: { total, agents, projects, tasks, taskCount } }: { report: UsageReport }) {
  const t = useMessages();
  if (!total) return <p className="muted">{t('none')}</p>;

  const taskRows = tasks.map(({ id, title, usage }) => ({
    key: id,
    name: <Link href={getTaskRoute(id)}>{title}</Link>,
    usage,
  }));
  return (
    <>
      <UsageTable
        heading={t('agent')}
        rows={agents.map(({ agent, label, usage }) => ({ key: agent, name: label, usage }))}
        total={total}
      />
      <UsageTable
        heading={t('project')}
        rows={projects.map((project) => ({ key: project.id, name: getProjectLabel(project), usage: project.usage }))}
      />
      <UsageTable heading={t('task')} rows={taskRows} />
      {taskCount > tasks.length && <p className="hint">{t('truncated', { shownCount: tasks.length, taskCount })}</p>}
    </>
  );
}

export function UsagePage() {
  const t = useMessages();
  const [days, setDays] = useState(DEFAULT_USAGE_DAYS);
  const { data: report, error, refetch } = useApiQuery('usageGet', { days }, { keepPrevious: true });

  return (
    <>
      <PageHeader>
        <h1>{t('title')}</h1>
      </PageHeader>
      <div className="pane-body">
        {error && <LoadError error={error} onRetry={refetch} />}
        {!error && !report && <Loading />}
        {!error && report && (
          <div className="page-column usage-page">
            <MissingMachines names={report.missingMachines} />
            <Section title={t('quota.title')} text={t(report.quotas.length > 0 ? 'quota.text' : 'quota.none')}>
              {report.quotas.length > 0 && <QuotaList quotas={report.quotas} />}
            </Section>
            <Section title={t('tokensTitle')} text={t('explanation')}>
              <div className="usage-period">
                <Select label={t('period')} value={days} onChange={(value) => setDays(Number(value))}>
                  {dayCounts.map((count) => (
                    <option key={count} value={count}>
                      {t('days', { count })}
                    </option>
                  ))}
                </Select>
              </div>
              <UsageTables report={report} />
            </Section>
          </div>
        )}
      </div>
    </>
  );
}
