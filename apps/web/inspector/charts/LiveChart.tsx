/** An actor's chart, with its active states, last transitions and timers highlighted. */
import { useState, type SVGProps } from 'react';
import { charts } from 'virtual:charts';
import { useSize } from '../../ui/useSize.ts';
import { useMessages } from '../messages.ts';
import { listActiveStates, getEntryTime, getActorLabel, getStateTone, type InspectedActor } from './actors.ts';
import { arrangeRegions, listEnclosingBoxes } from './arrange.ts';
import { Canvas } from './Canvas.tsx';
import { isWithin, type StateBox } from './chart.ts';
import { Countdown } from './Countdown.tsx';
import { useDescription } from './descriptions.ts';
import { Drawing } from './Drawing.tsx';
import './drawing.css';

interface LiveChartProps {
  target: InspectedActor;
  taken: string[];
  selectedState?: string;
  onSelect: (state: string | undefined) => void;
}

export function LiveChart({ target: { actorId, actor, timers, at }, taken, selectedState, onSelect }: LiveChartProps) {
  const t = useMessages();
  const getDescription = useDescription(actor.chart);
  const [containerRef, viewport] = useSize();
  const [focusedPath, setFocusedPath] = useState<string>();
  const { regions, transitions } = charts[actor.chart];
  const active = listActiveStates(actor);

  const highlights = new Map([
    ...transitions.filter(({ source }) => source === selectedState).map(({ id }) => [id, 'exit'] as const),
    ...taken.map((id) => [id, 'taken'] as const),
  ]);

  function getStateProps({ path, entrances }: StateBox): SVGProps<SVGGElement> & { 'data-tone'?: string } {
    const leaf = active.find((each) => each === path || isWithin(each, path));
    const toggleSelection = () => onSelect(path === selectedState ? undefined : path);
    return {
      role: 'button',
      tabIndex: 0,
      'aria-label': [path, ...entrances.map(({ text }) => text)].join(' '),
      'aria-description': getDescription(path),
      'aria-current': leaf !== undefined,
      'aria-pressed': path === selectedState,
      'data-tone': leaf && getStateTone(leaf),
      onClick: toggleSelection,
      onKeyDown: ({ key }) => (key === 'Enter' || key === ' ') && toggleSelection(),
      onFocus: ({ currentTarget }) => currentTarget.matches(':focus-visible') && setFocusedPath(path),
      onBlur: () => setFocusedPath(undefined),
    };
  }

  function renderTimer({ path, width }: StateBox) {
    const timer = timers.find(({ name }) => transitions.some(({ source, event }) => source === path && event === name));
    return (
      timer && (
        <g
          className="chart-deadline"
          role="timer"
          aria-label={t('chart.deadline')}
          transform={`translate(${width - 6} 0)`}
        >
          <rect x={-8} y={-10} width={44} height={18} rx={9} />
          <text x={14} y={3}>
            <Countdown due={timer.due} at={at} />
          </text>
        </g>
      )
    );
  }

  // Tracks the state that the selected log entry entered; else one with a warning or danger tone; else the main
  // region's.
  const trackedPath =
    active.find((path) => at !== undefined && getEntryTime(actor, path) === at) ??
    active.find((path) => ['warning', 'danger'].includes(getStateTone(path))) ??
    active[0];
  const arrangement = viewport && arrangeRegions(regions, viewport);

  return (
    <div ref={containerRef} className="inspector-canvas">
      {viewport && arrangement && (
        <Canvas
          key={actor.chart}
          label={t('chart.label', { actor: getActorLabel(actorId) })}
          viewport={viewport}
          drawing={arrangement}
          target={listEnclosingBoxes(arrangement, focusedPath ?? trackedPath ?? '')}
        >
          <Drawing
            arrangement={arrangement}
            highlights={highlights}
            getStateProps={getStateProps}
            renderOverlay={renderTimer}
          />
        </Canvas>
      )}
    </div>
  );
}
