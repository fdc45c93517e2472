/** The duration of each startup phase. Each bar runs from one milestone to the next. */
import type { Milestone, Startup } from '#protocol/inspector';
import { useLanguage } from '../../i18n/i18n.ts';
import type { Tone } from '../../ui/Badge.tsx';
import { useNow } from '../../ui/useNow.ts';
import { formatCountdown, formatDuration } from '../durations.ts';
import { useMessages } from '../messages.ts';

const tones: Partial<Record<Milestone['type'], Tone>> = {
  ready: 'success',
  overdue: 'warning',
  roleUncertain: 'danger',
  failed: 'danger',
  exited: 'danger',
  stopped: 'neutral',
  serverRestarted: 'neutral',
};

const getMilestoneTone = ({ type, reading }: Milestone): Tone =>
  reading?.kind === 'dialog' ? 'warning' : reading?.kind === 'unknown' ? 'neutral' : (tones[type] ?? 'accent');

interface WaterfallProps {
  startup: Startup;
  onSelect: (sequence: number) => void;
}

function Bars({
  startup: { milestones, omitted, finished, deadline },
  end,
  onSelect,
}: WaterfallProps & { end: number }) {
  const t = useMessages();
  const language = useLanguage();
  const launch = milestones[0]?.at ?? end;
  const toPercentage = (length: number) => `${(100 * Math.max(0, length)) / Math.max(1, end - launch)}%`;

  function getMilestoneLabel({ type, reading }: Milestone): string {
    if (reading) return t('startup.screen', { reading: t(`reading.${reading.dialog ?? reading.kind}`) });
    return t(`startup.${type}`);
  }

  return (
    <div className="inspector-part">
      <h4 className="row">
        <span className="grow">{t('startup.title')}</span>
        <span className="hint">
          {t(finished ? 'startup.took' : 'startup.soFar', { time: formatDuration(end - launch, language) })}
          {deadline !== null && ` · ${t('startup.deadline', { time: formatCountdown(deadline - end) })}`}
        </span>
      </h4>
      <ol className="inspector-waterfall" aria-label={t('startup.title')}>
        {milestones.map((milestone, index) => (
          <li key={index} data-tone={getMilestoneTone(milestone)}>
            <button type="button" title={t('startup.showThen')} onClick={() => onSelect(milestone.sequence)}>
              <span className="truncate" title={getMilestoneLabel(milestone)}>
                {getMilestoneLabel(milestone)}
              </span>
              <span className="inspector-track">
                <span
                  style={{
                    left: toPercentage(milestone.at - launch),
                    width: toPercentage((milestones[index + 1]?.at ?? end) - milestone.at),
                  }}
                />
              </span>
              <span className="hint">+{formatDuration(milestone.at - launch, language)}</span>
            </button>
          </li>
        ))}
      </ol>
      {omitted > 0 && <p className="hint">{t('startup.omitted', { count: omitted })}</p>}
    </div>
  );
}

function LiveBars(props: WaterfallProps) {
  const now = useNow(500);
  return <Bars {...props} end={Math.max(now, props.startup.milestones.at(-1)?.at ?? 0)} />;
}

export function Waterfall(props: WaterfallProps) {
  const t = useMessages();
  const last = props.startup.milestones.at(-1);
  if (!last) return <p className="hint">{t('startup.trimmed')}</p>;
  return props.startup.finished ? <Bars {...props} end={last.at} /> : <LiveBars {...props} />;
}
