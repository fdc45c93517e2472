import { Command, FolderPlus, Gauge, PanelLeft, Search, Settings } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import { useTaskSearch } from '../api/tasks.ts';
import { useWorkspace } from '../api/workspace.ts';
import { startAddProject } from '../projects/AddProject.tsx';
import { findProjectLabel } from '../projects/projectLabel.ts';
import { MissingMachines } from '../remotes/MissingMachines.tsx';
import { IndexingNote } from '../search/IndexingNote.tsx';
import { openSearchResult, useSearchResults } from '../search/results.ts';
import { SearchResultText } from '../search/SearchResultText.tsx';
import { openPalette } from '../shell/Palette.tsx';
import { SETTINGS_ROUTE, USAGE_ROUTE } from '../shell/routes.ts';
import { formatShortcut } from '../shell/shortcuts.ts';
import { useIsActiveRoute } from '../shell/useIsActiveRoute.ts';
import { toggleSidebar } from '../shell/view.ts';
import { IconButton } from '../ui/Button.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { ShowMore } from '../ui/ShowMore.tsx';
import { useMessages as useUsageMessages } from '../usage/messages.ts';
import { InboxLink } from './InboxLink.tsx';
import { ProjectGroup } from './ProjectGroup.tsx';
import { TaskLink } from './TaskLink.tsx';
import { useMessages } from './messages.ts';
import './navigation.css';

/** About the height of the list. */
const SEARCH_PAGE_SIZE = 30;

function SearchResults({ search }: { search: string }) {
  const t = useMessages();
  const projects = useWorkspace((workspace) => workspace.projects);
  const { tasks, pages } = useTaskSearch(search, SEARCH_PAGE_SIZE);
  const { results, query, unindexedTaskCount } = useSearchResults(search, tasks, SEARCH_PAGE_SIZE);
  const isEmpty = pages.isSuccess && query.isSuccess && tasks.length + results.length === 0;

  return (
    <>
      <ul aria-label={t('found')}>
        {tasks.map((task) => (
          <TaskLink
            key={task.id}
            task={task}
            note={projects.length > 1 ? findProjectLabel(projects, task.projectId) : undefined}
          />
        ))}
        {results.map((result) => (
          <li key={result.taskId}>
            <button type="button" className="sidebar-row" onClick={() => openSearchResult(result)}>
              <SearchResultText result={result} />
            </button>
          </li>
        ))}
      </ul>
      {isEmpty && <p className="sidebar-note hint">{t('nothingFound')}</p>}
      <MissingMachines names={query.data?.missingMachines} />
      <IndexingNote remainingCount={unindexedTaskCount} />
      <ErrorNotice error={pages.error ?? query.error} />
      <ShowMore pages={pages} />
    </>
  );
}

export function Sidebar() {
  const t = useMessages();
  const projects = useWorkspace((workspace) => workspace.projects);
  const tUsage = useUsageMessages();
  const isUsageRoute = useIsActiveRoute(USAGE_ROUTE);
  const inSettings = useIsActiveRoute(SETTINGS_ROUTE);
  const [search, setSearch] = useState('');

  return (
    <nav className="sidebar" aria-label={t('sidebar')}>
      <div className="sidebar-top row">
        <img src="/icon.svg" alt="" width={20} height={20} />
        <strong className="grow">Tandem</strong>
        <IconButton icon={PanelLeft} label={t('hideSidebar')} onClick={toggleSidebar} />
      </div>
      <label className="sidebar-search">
        <Search />
        <input
          type="search"
          className="input"
          aria-label={t('search')}
          placeholder={t('search')}
          maxLength={MAX_TITLE_LENGTH}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      </label>
      {projects.length > 0 && <InboxLink />}
      <div className="sidebar-list">
        {search.trim() ? (
          <SearchResults search={search.trim()} />
        ) : (
          <ul>
            {projects.map((project) => (
              <ProjectGroup key={project.id} project={project} />
            ))}
          </ul>
        )}
      </div>
      <div className="sidebar-bottom">
        <button type="button" className="sidebar-row" onClick={startAddProject}>
          <FolderPlus />
          {t('addProject')}
        </button>
        <button type="button" className="sidebar-row" onClick={openPalette}>
          <Command />
          <span className="grow">{t('commands')}</span>
          <kbd>{formatShortcut('palette')}</kbd>
        </button>
        <Link href={USAGE_ROUTE} className="sidebar-row" aria-current={isUsageRoute ? 'page' : undefined}>
          <Gauge />
          {tUsage('title')}
        </Link>
        <Link href={SETTINGS_ROUTE} className="sidebar-row" aria-current={inSettings ? 'page' : undefined}>
          <Settings />
          {t('settings')}
        </Link>
      </div>
    </nav>
  );
}
