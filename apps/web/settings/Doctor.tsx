import { CircleCheck, CircleMinus, CircleX, RotateCw } from 'lucide-react';
import type { Finding } from '#protocol/doctor';
import { useApiQuery } from '../api/queries.ts';
import { Mark } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { useMessages } from './messages.ts';

const statusStyles = {
  ok: { tone: 'success', icon: CircleCheck },
  absent: { tone: 'neutral', icon: CircleMinus },
  problem: { tone: 'danger', icon: CircleX },
} as const;

export function FindingList({ findings }: { findings: Finding[] }) {
  const t = useMessages();
  return (
    <ul className="rows">
      {findings.map(({ topic, name, outcome, code, values }, index) => (
        <li key={index} className="finding">
          <Mark {...statusStyles[outcome]} label={t(`outcome.${outcome}`)} />
          <h3>{topic === 'agent' ? name : t(`topic.${topic}`)}</h3>
          <div>
            <p className="muted">{t(`finding.${code}.detail`, values)}</p>
            {outcome === 'problem' && <p>{t(`finding.${code}.remedy`, values)}</p>}
          </div>
        </li>
      ))}
    </ul>
  );
}

export function Doctor() {
  const t = useMessages();
  const { data, error, isFetching, refetch } = useApiQuery('doctor', {});

  return (
    <Section title={t('doctor')} text={t(data ? (data.ok ? 'doctorFine' : 'doctorProblems') : 'doctorRunning')}>
      <ErrorNotice error={error} />
      {data && <FindingList findings={data.findings} />}
      <div className="row">
        <Button icon={RotateCw} busy={isFetching} onClick={() => void refetch()}>
          {t('checkAgain')}
        </Button>
      </div>
    </Section>
  );
}
