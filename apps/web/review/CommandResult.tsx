import { CircleCheck, CircleSlash, CircleX, LoaderCircle, TimerOff } from 'lucide-react';
import type { CommandRun } from '#protocol/review';
import { Badge, type StatusStyle } from '../ui/Badge.tsx';
import { useMessages } from './messages.ts';

const statusStyles: Record<CommandRun['outcome'], StatusStyle> = {
  running: { tone: 'accent', icon: LoaderCircle },
  passed: { tone: 'success', icon: CircleCheck },
  failed: { tone: 'danger', icon: CircleX },
  timedOut: { tone: 'danger', icon: TimerOff },
  notRun: { tone: 'warning', icon: CircleSlash },
};

const scrollToEnd = (output: HTMLElement | null) => output?.scrollTo(0, output.scrollHeight);

/** A check or a setup command. Its output is open unless it passed. */
export function CommandResult({ run, label }: { run: CommandRun; label: string }) {
  const t = useMessages();
  const details = [
    run.exitCode && t('rounds.exitCode', { code: run.exitCode }),
    run.endedAt && t('rounds.seconds', { seconds: ((run.endedAt - run.startedAt) / 1000).toFixed(1) }),
    !run.sandboxed && t('rounds.unsandboxed'),
  ];

  return (
    <section className="review-part">
      <header className="review-run row">
        <Badge {...statusStyles[run.outcome]}>{label}</Badge>
        <code className="grow truncate" title={run.command}>
          {run.command}
        </code>
        <span className="hint">{details.filter(Boolean).join(' · ')}</span>
      </header>
      {run.output && (
        <details open={run.outcome !== 'passed'}>
          <summary className="hint">{t('rounds.output')}</summary>
          <pre className="review-output prose" tabIndex={0} ref={scrollToEnd}>
            {run.output}
          </pre>
        </details>
      )}
    </section>
  );
}
