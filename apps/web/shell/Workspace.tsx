import { useEffect, type MouseEvent } from 'react';
import { Route, Switch, useLocation } from 'wouter';
import { Announcer } from '../attention/Announcer.tsx';
import { Sidebar } from '../navigation/Sidebar.tsx';
import { Notices } from '../notices/Notices.tsx';
import { recovery } from '../recovery/recovery.ts';
import { RecoveryDialog } from '../recovery/RecoveryDialog.tsx';
import { useSharedColors } from '../terminal/useSharedColors.ts';
import { ErrorBoundary } from '../ui/ErrorBoundary.tsx';
import { Modal } from '../ui/Dialog.tsx';
import { DialogBoundary } from '../ui/DialogBoundary.tsx';
import { closeDialog, useDialog } from '../ui/dialogs.ts';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { Home, Inbox } from './Home.tsx';
import { Keyboard } from './Keyboard.tsx';
import { getTaskRoute, INBOX_ROUTE, SETTINGS_ROUTE, USAGE_ROUTE } from './routes.ts';
import { usePreferences } from './preferences.ts';
import { useMessages } from './messages.ts';
import { usePhone, useView } from './view.ts';
import './shell.css';

const TaskPage = createLazyComponent(async () => (await import('../task/TaskPage.tsx')).TaskPage);
const ProjectPage = createLazyComponent(async () => (await import('../projects/ProjectPage.tsx')).ProjectPage);
const SettingsPage = createLazyComponent(async () => (await import('../settings/SettingsPage.tsx')).SettingsPage);
const UsagePage = createLazyComponent(async () => (await import('../usage/UsagePage.tsx')).UsagePage);

// The page of the first route loads while the stream connects.
if (location.pathname.startsWith(getTaskRoute(''))) TaskPage.preload();
if (location.pathname === INBOX_ROUTE) Inbox.preload();

const closeDrawer = () => useView.setState({ drawerOpen: false });

/** Closes the drawer on any link, including one to the current route. */
function closeOnLink({ target }: MouseEvent) {
  if (target instanceof Element && target.closest('a')) closeDrawer();
}

function Navigation() {
  const t = useMessages();
  const sidebarOpen = usePreferences((preferences) => preferences.sidebarOpen);
  const drawerOpen = useView((view) => view.drawerOpen);

  if (!usePhone()) return sidebarOpen && <Sidebar />;
  return (
    drawerOpen && (
      <Modal aria-label={t('drawer')} aria-describedby={undefined} onClose={closeDrawer} onClick={closeOnLink}>
        <Sidebar />
      </Modal>
    )
  );
}

/** Closes the dialog and the drawer when the route changes, since a dialog refers to the route it opened on. */
function Dialogs() {
  const { dialog } = useDialog();
  const [route] = useLocation();

  useEffect(() => {
    closeDialog();
    closeDrawer();
  }, [route]);

  return (
    <>
      <DialogBoundary resetKey={dialog} onClose={closeDialog}>
        {dialog}
      </DialogBoundary>
      <DialogBoundary onClose={() => recovery.send({ type: 'dismiss' })}>
        <RecoveryDialog />
      </DialogBoundary>
    </>
  );
}

export function Workspace() {
  const [route] = useLocation();
  useSharedColors();
  useEffect(() => TaskPage.preload(), []);

  return (
    <div className="workspace">
      <ErrorBoundary resetKey={route}>
        <Navigation />
      </ErrorBoundary>
      <main className="pane grow">
        <Notices />
        <ErrorBoundary resetKey={route}>
          <Switch>
            <Route path="/tasks/:id">{({ id }) => <TaskPage id={id} />}</Route>
            <Route path="/projects/:id/:tab?">{({ id, tab }) => <ProjectPage key={id} id={id} tab={tab} />}</Route>
            <Route path={SETTINGS_ROUTE} component={SettingsPage} />
            <Route path={USAGE_ROUTE} component={UsagePage} />
            <Route component={Home} />
          </Switch>
        </ErrorBoundary>
      </main>
      <Dialogs />
      <Keyboard />
      <Announcer />
    </div>
  );
}
