import { Maximize2, Minimize2, X } from 'lucide-react';
import type { ComponentType } from 'react';
import type { Task } from '#protocol/task';
import { panelTabs, setPreferences, usePreferences, type PanelTab } from '../shell/preferences.ts';
import { toggleMaximised, togglePanel, useNarrow, useView } from '../shell/view.ts';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { useMessages } from './messages.ts';
import './panel.css';

const views: Record<PanelTab, ComponentType<{ task: Task }>> = {
  rounds: createLazyComponent(async () => (await import('../review/Rounds.tsx')).Rounds),
  changes: createLazyComponent(async () => (await import('../review/Changes.tsx')).Changes),
  timeline: createLazyComponent(async () => (await import('../timeline/Timeline.tsx')).Timeline),
  inspector: createLazyComponent(async () => (await import('../inspector/Inspector.tsx')).Inspector),
};

export function SidePanel({ task }: { task: Task }) {
  const t = useMessages();
  const narrow = useNarrow();
  const maximised = useView((view) => view.maximised === 'panel');
  const preferred = usePreferences(({ panelTab }) => panelTab);

  const tabs = panelTabs.filter((each) => each !== 'rounds' || task.mode !== 'custom');
  const tab = tabs.includes(preferred) ? preferred : 'changes';
  const View = views[tab];

  return (
    <aside className="side-panel" aria-label={t('panel')} data-maximised={maximised}>
      <Tabs
        label={t('panel')}
        tabs={tabs.map((value) => ({ value, label: t(`tab.${value}`) }))}
        value={tab}
        onChange={(panelTab) => setPreferences({ panelTab })}
        tools={
          <>
            {!narrow && (
              <IconButton
                icon={maximised ? Minimize2 : Maximize2}
                size="small"
                label={t(maximised ? 'restore' : 'maximise')}
                onClick={() => toggleMaximised('panel')}
              />
            )}
            <IconButton icon={X} size="small" label={t('hide')} onClick={togglePanel} />
          </>
        }
      >
        <ErrorBoundary>
          <View task={task} />
        </ErrorBoundary>
      </Tabs>
    </aside>
  );
}
