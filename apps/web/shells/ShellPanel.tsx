import {
  ChevronDown,
  CircleDot,
  CircleSlash,
  CircleX,
  LoaderCircle,
  Play,
  Plus,
  Search,
  CircleStop,
  X,
} from 'lucide-react';
import { useEffect, useRef } from 'react';
import { navigate } from 'wouter/use-browser-location';
import type { Shell } from '#protocol/shell';
import type { Task } from '#protocol/task';
import { getProjectRoute } from '../shell/routes.ts';
import { SessionTerminal } from '../slots/SessionTerminal.tsx';
import type { TerminalHandle } from '../terminal/Terminal.tsx';
import { Mark, type StatusStyle } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { useMedia } from '../ui/useMedia.ts';
import { closeShell, isRunActive, openShell, selectTab, toggleRun } from './actions.ts';
import { useMessages } from './messages.ts';
import { hideShells, RunLink, useRunCommand } from './ShellTools.tsx';

const stateStyles: Record<Shell['state'], StatusStyle> = {
  launching: { tone: 'accent', icon: LoaderCircle },
  running: { tone: 'success', icon: CircleDot },
  stopping: { tone: 'neutral', icon: LoaderCircle },
  ended: { tone: 'neutral', icon: CircleSlash },
  failed: { tone: 'danger', icon: CircleX },
};

function scrollTabIntoView(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
}

function NoRun({ task }: { task: Task }) {
  const t = useMessages();
  const command = useRunCommand(task);
  if (command !== null) return <EmptyState icon={Play} title={t('notStarted')} text={command} />;
  return (
    <EmptyState icon={Play} title={t('noCommand')} text={t('noCommandText')}>
      <Button onClick={() => navigate(getProjectRoute(task.projectId, 'settings'))}>{t('setCommand')}</Button>
    </EmptyState>
  );
}

/** The Task's run command and shells. `selected` names the tab that is shown. */
export function ShellPanel({ task, selected }: { task: Task; selected: string }) {
  const t = useMessages();
  const terminal = useRef<TerminalHandle>(null);
  const isTouchScreen = useMedia('(pointer: coarse)');
  const hasRunCommand = useRunCommand(task) !== null;
  const isRunTab = selected === 'run';
  const shell = isRunTab ? task.run : task.shells.find(({ name }) => name === selected);
  const isLive = shell?.state === 'running';
  const isActive = isRunActive(task);
  const hasScreen = shell && shell.state !== 'launching' && shell.state !== 'failed';
  const getLabel = (name: string) => (name === 'run' ? t('run') : t('shell', { number: name.replace('shell-', '') }));

  useEffect(() => {
    if (isLive && !isRunTab && !isTouchScreen) terminal.current?.focus();
  }, [isLive, isRunTab, isTouchScreen, shell?.sessionId]);

  function renderTab(name: string, each: Shell | null) {
    const state = each && (each.exit?.code ? t('exitCode', { code: each.exit.code }) : t(`state.${each.state}`));
    const showsState = each && (name === 'run' || each.state !== 'running');
    return (
      <button
        key={name}
        ref={name === selected ? scrollTabIntoView : undefined}
        type="button"
        className="tab"
        aria-pressed={name === selected}
        onClick={() => selectTab(task, name)}
      >
        {showsState && <Mark {...stateStyles[each.exit?.code ? 'failed' : each.state]} />}
        {getLabel(name)}
        {showsState && <span className="muted slot-state">{state}</span>}
      </button>
    );
  }

  return (
    <section className="shell-panel pane" aria-label={t('shells')}>
      <div className="bar slot-bar">
        <div className="tabs">
          {renderTab('run', task.run)}
          {task.shells.map((each) => renderTab(each.name, each))}
        </div>
        <IconButton icon={Plus} size="small" label={t('newShell')} onClick={() => openShell(task)} />
        <span className="grow" />
        {isRunTab && <RunLink task={task} />}
        {isRunTab && (hasRunCommand || isActive) && (
          <Button
            size="small"
            icon={isActive ? CircleStop : Play}
            busy={shell?.state === 'stopping'}
            onClick={() => toggleRun(task)}
          >
            {t(isActive ? 'stop' : 'start')}
          </Button>
        )}
        {hasScreen && (
          <IconButton icon={Search} size="small" label={t('search')} onClick={() => terminal.current?.search()} />
        )}
        {!isRunTab && (
          <IconButton
            icon={X}
            size="small"
            label={t('closeShell', { label: getLabel(selected) })}
            onClick={() => closeShell(task, selected)}
          />
        )}
        <IconButton icon={ChevronDown} size="small" label={t('hide')} onClick={() => hideShells(task)} />
      </div>
      <SessionTerminal
        ref={terminal}
        taskId={task.id}
        sessionId={hasScreen ? shell.sessionId : null}
        label={getLabel(selected)}
        live={isLive}
        visible
      >
        {!shell ? (
          <NoRun task={task} />
        ) : shell.state === 'failed' ? (
          <EmptyState icon={CircleX} title={t('state.failed')} text={shell.failure ?? undefined} />
        ) : (
          <Loading />
        )}
      </SessionTerminal>
    </section>
  );
}
