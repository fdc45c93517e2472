import { Group, Panel, Separator } from 'react-resizable-panels';
import { isOpen } from '#machines/selectors/derived-state';
import type { Task } from '#protocol/task';
import { usePhone } from '../shell/view.ts';
import { RecentTerminals } from '../slots/RecentTerminals.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { useSelectedTab } from './actions.ts';
import { useMessages } from './messages.ts';

const ShellPanel = createLazyComponent(async () => (await import('./ShellPanel.tsx')).ShellPanel);

/** In pixels. An agent's prompt and dialogs must stay visible, because deliveries depend on them. */
const MIN_PAIR_HEIGHT = 300;
const MIN_SHELL_HEIGHT = 120;

/** The pair's terminals, and the shells below them. On a phone the shells cover the pair, which keeps its size. */
export function ShellLayout({ task, covered }: { task: Task; covered: boolean }) {
  const t = useMessages();
  const isPhone = usePhone();
  const selected = useSelectedTab(task);
  const panel = selected && isOpen(task) && !covered && <ShellPanel key={task.id} task={task} selected={selected} />;

  return (
    <div className="shell-layout">
      <Group orientation="vertical">
        <Panel id="pair" minSize={panel && !isPhone ? MIN_PAIR_HEIGHT : 0}>
          <RecentTerminals task={task} covered={covered || (isPhone && Boolean(panel))} />
        </Panel>
        {panel && !isPhone && (
          <>
            <Separator className="divider shell-divider" aria-label={t('resize')} />
            <Panel id="shells" defaultSize="35%" minSize={MIN_SHELL_HEIGHT}>
              {panel}
            </Panel>
          </>
        )}
      </Group>
      {isPhone && panel}
    </div>
  );
}
