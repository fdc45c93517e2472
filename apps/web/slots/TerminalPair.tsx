import { memo, useEffect } from 'react';
import { Group, Panel, Separator, useGroupRef, type Layout } from 'react-resizable-panels';
import { slotsByMode } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { setPreferences, usePreferences } from '../shell/preferences.ts';
import { usePhone, useView } from '../shell/view.ts';
import { SlotPane } from './SlotPane.tsx';
import { useMessages } from './messages.ts';

/** The minimum width at which screen classification is known to work. An unrecognized screen blocks deliveries. */
const MIN_COLUMNS = 40;

/** An upper estimate in pixels: a cell is about 0.6 of `fontSize` wide, plus a margin and a scroll bar. */
const getMinWidth = (fontSize: number) => Math.ceil(MIN_COLUMNS * 0.62 * fontSize) + 26;

interface TerminalPairProps {
  task: Task;
  shown: boolean;
  width: number;
}

export const TerminalPair = memo(function TerminalPair({ task, shown, width }: TerminalPairProps) {
  const t = useMessages();
  const phone = usePhone();
  const { side, maximised } = useView();
  const split = usePreferences((preferences) => preferences.split);
  const group = useGroupRef();

  const minWidth = getMinWidth(usePreferences(({ fontSize }) => fontSize));
  const isNarrow = phone || width <= 2 * minWidth;
  const isSinglePane = isNarrow || maximised === 'terminal';
  const [left, right] = [`${task.id}-left`, `${task.id}-right`];
  const saveSplit = (layout: Layout) => setPreferences({ split: layout[left] ?? split });

  useEffect(
    () => void group.current?.setLayout({ [left]: split, [right]: 100 - split }),
    [group, left, right, split, isNarrow],
  );

  if (task.mode === 'subtask') {
    return (
      <div className="terminal-pair" data-shown={shown} data-alone inert={!shown}>
        <SlotPane task={task} name="executor" side={1} isSinglePane isNarrow={isNarrow} shown={shown} />
      </div>
    );
  }

  const slotNames = slotsByMode[task.mode];
  const renderPane = (index: 0 | 1) => (
    <SlotPane
      task={task}
      name={slotNames[index]}
      side={index}
      isSinglePane={isSinglePane}
      isNarrow={isNarrow}
      shown={shown && (!isSinglePane || side === index)}
    />
  );

  return (
    <div className="terminal-pair" data-shown={shown} data-alone={isSinglePane} inert={!shown}>
      <Group
        groupRef={group}
        disabled={isSinglePane || !shown}
        defaultLayout={{ [left]: split, [right]: 100 - split }}
        onLayoutChanged={(layout, { isUserInteraction }) => isUserInteraction && saveSplit(layout)}
      >
        <Panel id={left} minSize={isNarrow ? 0 : minWidth}>
          {renderPane(0)}
        </Panel>
        <Separator className="divider" aria-label={t('resize')} />
        <Panel id={right} minSize={isNarrow ? 0 : minWidth}>
          {renderPane(1)}
        </Panel>
      </Group>
    </div>
  );
});
