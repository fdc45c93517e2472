import { ChevronLeft, ChevronRight, History, Radio } from 'lucide-react';
import type { Inspection } from '#protocol/inspector';
import { Badge } from '../../ui/Badge.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { formatTimeOfDay } from '../durations.ts';
import { useMessages } from '../messages.ts';

interface ScrubberProps {
  inspection: Inspection;
  sequence?: number;
  onChange: (sequence: number | undefined) => void;
}

/** Selects a log entry. Position `last + 1` selects the live state. */
export function Scrubber({ inspection: { entry, first, last }, sequence, onChange }: ScrubberProps) {
  const t = useMessages();
  const position = sequence ?? last + 1;
  const moveTo = (to: number) => onChange(to > last ? undefined : Math.max(first, to));
  const positionLabel = entry ? `${formatTimeOfDay(entry.at)} ${entry.event.type}` : t('log.live');

  return (
    <div className="bar inspector-scrubber">
      {entry && (
        <Badge className="badge inspector-moment" tone="warning" icon={History}>
          <span className="mono truncate">{positionLabel}</span>
        </Badge>
      )}
      <IconButton
        size="small"
        repeatable
        icon={ChevronLeft}
        label={t('log.earlier')}
        disabled={position <= first}
        onClick={() => moveTo(position - 1)}
      />
      <input
        type="range"
        aria-label={t('log.moment')}
        aria-valuetext={positionLabel}
        min={first}
        max={last + 1}
        value={position}
        onChange={({ target }) => moveTo(target.valueAsNumber)}
      />
      <IconButton
        size="small"
        repeatable
        icon={ChevronRight}
        label={t('log.later')}
        disabled={position > last}
        onClick={() => moveTo(position + 1)}
      />
      <Button
        size="small"
        variant={sequence === undefined ? 'ghost' : 'secondary'}
        icon={Radio}
        aria-pressed={sequence === undefined}
        onClick={() => onChange(undefined)}
      >
        {t('log.live')}
      </Button>
    </div>
  );
}
