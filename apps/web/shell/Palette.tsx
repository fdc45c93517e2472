import { Command as Cmdk } from 'cmdk';
import {
  AArrowDown,
  AArrowUp,
  Folder,
  FolderPlus,
  Gauge,
  Languages,
  PanelRight,
  Settings,
  type LucideIcon,
} from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { isActive } from '#machines/selectors/derived-state';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import { useTaskSearch, useTasks } from '../api/tasks.ts';
import { useWorkspace } from '../api/workspace.ts';
import { AttentionMark } from '../attention/AttentionMark.tsx';
import { useLanguage } from '../i18n/i18n.ts';
import { useMessages as usePanelMessages } from '../panel/messages.ts';
import { startAddProject } from '../projects/AddProject.tsx';
import { useProjectCommands } from '../projects/commands.tsx';
import { findProjectLabel, getProjectLabel } from '../projects/projectLabel.ts';
import { IndexingNote } from '../search/IndexingNote.tsx';
import { useMessages as useSearchMessages } from '../search/messages.ts';
import { openSearchResult, useSearchResults } from '../search/results.ts';
import { SearchResultText } from '../search/SearchResultText.tsx';
import { setLanguage, languageNames } from '../settings/changeSettings.ts';
import { useTaskCommands } from '../task/commands.tsx';
import { Mark } from '../ui/Badge.tsx';
import { Modal } from '../ui/Dialog.tsx';
import { closeDialog, showDialog } from '../ui/dialogs.ts';
import { getTaskStyle, unreachableStyle } from '../ui/statusStyles.ts';
import type { Command } from '../ui/Menu.tsx';
import { useShortcutCommands } from './commands.ts';
import { useMessages as useUsageMessages } from '../usage/messages.ts';
import { getProjectRoute, SETTINGS_ROUTE, USAGE_ROUTE, getTaskRoute } from './routes.ts';
import { panelTabs, incrementFontSize } from './preferences.ts';
import { formatShortcut, type Shortcut } from './shortcuts.ts';
import { useMessages } from './messages.ts';
import { useRouteEntities } from './useRouteEntities.ts';
import { openPanel } from './view.ts';

/** Leaves space for the commands. A longer query finds the other Tasks. */
const MAX_SEARCH_RESULTS = 8;

export const openPalette = () => showDialog(<Palette />);

function useCommands(): (Command & { shortcut?: Shortcut })[] {
  const t = useMessages();
  const tUsage = useUsageMessages();
  const tPanel = usePanelMessages();
  const { task, project } = useRouteEntities();
  const taskCommands = useTaskCommands();
  const { newTask, groups } = useProjectCommands(project);
  const otherLanguage = useLanguage() === 'en' ? 'zh-CN' : 'en';
  const createCommand = (label: string, icon: LucideIcon, run: () => void) => ({ label, icon, run });

  return [
    ...useShortcutCommands(),
    ...(task ? taskCommands(task).flat() : []),
    ...(task ? panelTabs : []).map((tab) =>
      createCommand(t('show', { view: tPanel(`tab.${tab}`) }), PanelRight, () => openPanel(tab)),
    ),
    ...groups.flat().filter((each) => each !== newTask),
    createCommand(t('largerFont'), AArrowUp, () => incrementFontSize(1)),
    createCommand(t('smallerFont'), AArrowDown, () => incrementFontSize(-1)),
    createCommand(t('addProject'), FolderPlus, startAddProject),
    createCommand(tUsage('title'), Gauge, () => navigate(USAGE_ROUTE)),
    createCommand(t('settings'), Settings, () => navigate(SETTINGS_ROUTE)),
    createCommand(languageNames[otherLanguage], Languages, () => setLanguage(otherLanguage)),
  ].filter((each) => each !== false);
}

function Item({ id, run, children }: { id: string; run: () => void; children: ReactNode }) {
  function select() {
    closeDialog();
    run();
  }
  return (
    <Cmdk.Item className="menu-item" value={id} onSelect={select}>
      {children}
    </Cmdk.Item>
  );
}

function Palette() {
  const t = useMessages();
  const [rawInput, setRawInput] = useState('');
  const search = rawInput.trim();
  const parts = search.toLowerCase().split(/\s+/);
  const matchesSearch = (text: string) => parts.every((part) => text.toLowerCase().includes(part));

  // Open Tasks are matched locally, and server results are only appended, so the selected item does not shift before
  // Enter.
  const allProjects = useWorkspace((workspace) => workspace.projects);
  const open = useTasks((task) => isActive(task) && matchesSearch(task.title));
  const { tasks: found, pages } = useTaskSearch(search, MAX_SEARCH_RESULTS);
  const others = search && !pages.isPlaceholderData ? found.filter((task) => !open.includes(task)) : [];
  const tSearch = useSearchMessages();
  const { results, query, unindexedTaskCount } = useSearchResults(
    search,
    [...open, ...others],
    MAX_SEARCH_RESULTS + open.length,
  );
  const commands = useCommands().filter(({ label }) => matchesSearch(label));
  const projects = allProjects.filter((project) => matchesSearch(getProjectLabel(project)));

  const renderTaskGroup = (heading: string, tasks: typeof open) =>
    tasks.length > 0 && (
      <Cmdk.Group heading={heading}>
        {tasks.map((task) => (
          <Item key={task.id} id={task.id} run={() => navigate(getTaskRoute(task.id))}>
            <Mark {...(task.unreachable ? unreachableStyle : getTaskStyle(task))} />
            <span className="grow truncate">{task.title}</span>
            <AttentionMark task={task} />
            <span className="hint">{findProjectLabel(allProjects, task.projectId)}</span>
          </Item>
        ))}
      </Cmdk.Group>
    );

  return (
    <Modal
      className="dialog palette"
      aria-label={t('shortcut.palette')}
      aria-describedby={undefined}
      onClose={closeDialog}
    >
      <Cmdk label={t('shortcut.palette')} shouldFilter={false} loop>
        <Cmdk.Input
          placeholder={t('palettePlaceholder')}
          maxLength={MAX_TITLE_LENGTH}
          value={rawInput}
          onValueChange={setRawInput}
        />
        <Cmdk.List label={t('results')}>
          {renderTaskGroup(t('openTasks'), open)}
          {commands.length > 0 && (
            <Cmdk.Group heading={t('commands')}>
              {commands.map(({ label, icon: Icon, shortcut, run }) => (
                <Item key={label} id={label} run={run}>
                  <Icon />
                  <span className="grow truncate">{label}</span>
                  {shortcut && <kbd>{formatShortcut(shortcut)}</kbd>}
                </Item>
              ))}
            </Cmdk.Group>
          )}
          {projects.length > 0 && (
            <Cmdk.Group heading={t('projects')}>
              {projects.map(({ id, name, machine, path }) => (
                <Item key={id} id={id} run={() => navigate(getProjectRoute(id))}>
                  <Folder />
                  {getProjectLabel({ name, machine })}
                  <span className="hint truncate">{path}</span>
                </Item>
              ))}
            </Cmdk.Group>
          )}
          {renderTaskGroup(t('otherTasks'), others)}
          {results.length > 0 && !query.isPlaceholderData && (
            <Cmdk.Group heading={tSearch('matches')}>
              {results.map((result) => (
                <Item key={result.taskId} id={result.taskId} run={() => openSearchResult(result)}>
                  <SearchResultText result={result} />
                  <span className="hint">{findProjectLabel(allProjects, result.projectId)}</span>
                </Item>
              ))}
            </Cmdk.Group>
          )}
        </Cmdk.List>
        <Cmdk.Empty className="muted">{t('nothingMatches')}</Cmdk.Empty>
        <IndexingNote remainingCount={unindexedTaskCount} />
      </Cmdk>
    </Modal>
  );
}
