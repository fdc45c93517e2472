/** Constructs the services and plugins of a data directory, and gives each the dependencies that it uses. */
import { Access } from './access/access.ts';
import { createAccessPlugin } from './access/plugin.ts';
import { createChecksPlugin } from './checks/plugin.ts';
import { CommandRunner } from './commands/command-runner.ts';
import { createCommentsPlugin } from './comments/plugin.ts';
import { CommentRepository } from './comments/repository.ts';
import { CommentService } from './comments/service.ts';
import { createControlPlugin } from './control/plugin.ts';
import { buildServerInfo } from './control/server-info.ts';
import { ConversationVerifier } from './conversations/verifier.ts';
import { getDatabasePath } from './database/database-file.ts';
import { Database } from './database/database.ts';
import { LogRepository } from './database/log-repository.ts';
import { OutboxRepository } from './database/outbox-repository.ts';
import { PortRepository } from './database/port-repository.ts';
import { TaskRepository } from './database/task-repository.ts';
import { TextRepository } from './database/text-repository.ts';
import { TimelineRepository } from './database/timeline-repository.ts';
import { createDeliveriesPlugin } from './deliveries/plugin.ts';
import { getDemoAgents } from './demo/agents.ts';
import { createDemoPlugin } from './demo/plugin.ts';
import { createDiffSizesPlugin } from './diff-sizes/plugin.ts';
import { createDiffsPlugin } from './diffs/plugin.ts';
import { DiffService } from './diffs/service.ts';
import { WatchService } from './diffs/watch-service.ts';
import { createDoctorPlugin } from './doctor/plugin.ts';
import { setEnvironmentResolver } from './git/environment.ts';
import { createApp } from './http/app.ts';
import { registerPlugins } from './http/plugin.ts';
import { createImportPlugin } from './import/plugin.ts';
import { createInspectorPlugin } from './inspector/plugin.ts';
import { createNotifications } from './notifications/plugin.ts';
import { Presence } from './notifications/presence.ts';
import { resolveMovedPath } from './projects/former-paths.ts';
import { createEnvironmentResolver } from './projects/git-environment.ts';
import { createProjectsPlugin } from './projects/plugin.ts';
import { ProjectService } from './projects/service.ts';
import { TaskVariables } from './projects/task-variables.ts';
import { createPullRequestsPlugin } from './pull-requests/plugin.ts';
import { createRelocationPlugin } from './relocation/plugin.ts';
import { createRemotesPlugin } from './remotes/plugin.ts';
import { RemoteRegistry } from './remotes/registry.ts';
import { createRouter } from './remotes/router.ts';
import { CaptureService } from './rounds/capture-service.ts';
import { createRoundsPlugin } from './rounds/plugin.ts';
import { ArtifactRepository } from './rounds/repository.ts';
import { RoundService } from './rounds/service.ts';
import { Runtime } from './runtime/runtime.ts';
import { createSearch } from './search/plugin.ts';
import { Secrets } from './secrets.ts';
import { Launcher } from './sessions/launcher.ts';
import { createSessionsPlugin } from './sessions/plugin.ts';
import { SignalService } from './sessions/signal-service.ts';
import { Supervisor } from './sessions/supervisor.ts';
import { getSettingsPath } from './settings/file.ts';
import { createSettingsPlugin } from './settings/plugin.ts';
import { SettingsService } from './settings/service.ts';
import { createShellsPlugin } from './shells/plugin.ts';
import { createStartup } from './startup.ts';
import { prepareDataDirectory } from './storage/data-directory.ts';
import { watchExternalChanges } from './stream/external-changes.ts';
import { serveSockets } from './stream/sockets.ts';
import { createChildService } from './subtasks/children.ts';
import { createSubtasksPlugin } from './subtasks/plugin.ts';
import { CloseService } from './tasks/closing.ts';
import { createConversationListPlugin } from './tasks/conversation-list.ts';
import { CreationService } from './tasks/creation.ts';
import { DeletionService } from './tasks/deletion.ts';
import { createTasksPlugin } from './tasks/plugin.ts';
import { Preflight } from './tasks/preflight.ts';
import { RecoveryService } from './tasks/recovery.ts';
import { createToolsPlugin } from './tools/plugin.ts';
import { Spool } from './tools/spool.ts';
import { createUndoPlugin } from './undo/plugin.ts';
import { createUndoService } from './undo/service.ts';
import { createUsagePlugin } from './usage/plugin.ts';
import { QuotaRepository } from './usage/quota-repository.ts';
import { UsageRepository } from './usage/repository.ts';
import { UsageService } from './usage/service.ts';
import { TaskViews } from './views/task-views.ts';
import { createWorktreeCreation } from './worktrees/creation.ts';
import { GitActionRunner } from './worktrees/git-actions.ts';
import { createWorktreesPlugin } from './worktrees/plugin.ts';
import { createSubtaskTrees } from './worktrees/subtask-trees.ts';

interface ServerOptions {
  dataDirectory: string;
  /** The address that the server listens on. */
  host: string;
  /** Requests and tool calls wait for this promise. */
  ready: Promise<unknown>;
  getUrl: () => string;
  onTokenChanged: () => void;
  stopServer: () => void;
}

/** Nothing runs until `start`. */
export function composeServer({ dataDirectory, host, ready, getUrl, onTokenChanged, stopServer }: ServerOptions) {
  const database = new Database(getDatabasePath(dataDirectory));
  const tasks = new TaskRepository(database);
  const texts = new TextRepository(database);
  const timeline = new TimelineRepository(database, texts);
  const outbox = new OutboxRepository(database);
  const artifacts = new ArtifactRepository(database);
  const usageRepository = new UsageRepository(database);
  prepareDataDirectory(dataDirectory);

  const secrets = new Secrets(dataDirectory);
  const settings = new SettingsService(dataDirectory, getDemoAgents(dataDirectory));
  const access = new Access(secrets, settings, host);
  const app = createApp({ dataDirectory, access, ready });
  const logger = app.log;
  const logError = (err: unknown) => logger.error({ err });

  const projects = new ProjectService(database);
  setEnvironmentResolver(createEnvironmentResolver(dataDirectory, projects, tasks));
  const ports = new PortRepository(database);
  const taskVariables = new TaskVariables(projects, ports);
  const views = new TaskViews(settings, texts, usageRepository, ports, tasks);
  const usage = new UsageService({
    usageRepository,
    quotaRepository: new QuotaRepository(database),
    getAgentLabel: (agent) => views.getAgentLabel(agent),
    onUsageChanged: pushUsage,
  });
  const runtime = new Runtime({
    database,
    tasks,
    log: new LogRepository(database),
    texts,
    timeline,
    outbox,
    describePlanner: (task) => views.describePlanner(task),
  });
  runtime.on('unexpectedError', logError);

  const verifier = new ConversationVerifier(runtime, tasks, (projectId, path, isHeld) =>
    resolveMovedPath(projects.get(projectId), path, isHeld),
  );
  const spool = new Spool({ dataDirectory, runtime, texts, timeline, secrets, logger });
  const launcher = new Launcher({ dataDirectory, taskVariables, settings, projects, secrets });
  const signals = new SignalService(database, runtime, verifier, usage.recordSignal);
  const supervisor = new Supervisor({ dataDirectory, runtime, verifier, signals, drainSpool: () => spool.drain() });

  const getServerInfo = () => buildServerInfo({ dataDirectory, runtime, tasks, supervisor });
  const presence = new Presence();
  const notifications = createNotifications({
    dataDirectory,
    runtime,
    settings,
    projects,
    views,
    logger,
    presence,
    getUrl,
  });
  const search = createSearch({ dataDirectory, database, tasks, runtime, logError });
  const isLocalTask = (id: string) => tasks.getSummary(id) !== undefined;
  const remotes = new RemoteRegistry({ dataDirectory, logger, isLocalTask, getToken: () => secrets.token });
  remotes.on('change', (before, task) => notifications.notifier.handleChange(before, task));
  const { push, disconnectAll } = serveSockets(app.server, {
    remotes,
    presence,
    runtime,
    projects,
    supervisor,
    views,
    access,
    logger,
    getServerInfo,
    ready,
  });
  /** Notifies the pages that a Task's files, artifacts or comments have changed. */
  const notifyFilesChanged = (id: string) => push({ type: 'files', id });

  const commands = new CommandRunner();
  const captures = new CaptureService(artifacts);
  const watchers = new WatchService(notifyFilesChanged);
  const rounds = new RoundService({ dataDirectory, timeline, artifacts, captures, commands });
  const diffs = new DiffService({ dataDirectory, rounds, captures, watchers });
  const comments = new CommentService({
    dataDirectory,
    database,
    repository: new CommentRepository(database),
    runtime,
    settings,
    rounds,
    diffs,
    watchers,
    notifyFilesChanged,
  });
  const gitActions = new GitActionRunner({ runtime, texts, projects, notifyFilesChanged });
  const undo = createUndoService({ dataDirectory, runtime, rounds, captures, gitActions });
  const worktreeCreation = createWorktreeCreation({ dataDirectory, runtime, tasks, projects });

  const preflight = new Preflight({ runtime, tasks, projects, launcher, supervisor });
  const creation = new CreationService({
    runtime,
    taskVariables,
    tasks,
    projects,
    settings,
    worktreeCreation,
    preflight,
  });
  const closing = new CloseService({ runtime, commands, preflight });
  const subtaskTrees = createSubtaskTrees({
    dataDirectory,
    runtime,
    tasks,
    texts,
    projects,
    taskVariables,
    launcher,
    artifacts,
    captures,
    commands,
    watchers,
    notifyFilesChanged,
  });
  const children = createChildService({ runtime, texts, projects, settings, subtaskTrees });
  const deletion = new DeletionService({
    dataDirectory,
    runtime,
    tasks,
    captures,
    watchers,
    removeSubtaskWorktree: children.removeWorktree,
    removeFromSearchIndex: (id) => search.indexer.removeTask(id),
  });
  const recovery = new RecoveryService({ runtime, tasks, settings, supervisor, preflight, creation, closing });

  watchExternalChanges({ settingsPath: getSettingsPath(dataDirectory), projects, push });

  /** Usage is stored outside `step`, so the runtime emits no change for it. */
  function pushUsage(id: string): void {
    const task = runtime.find(id);
    if (task) push({ type: 'task', task: views.rebuild(task), timeline: false });
    push({ type: 'usage', id });
    if (task?.metadata.parent) pushUsage(task.metadata.parent.id);
  }

  function handleTokenChange(): void {
    disconnectAll();
    onTokenChanged();
  }

  const { effectHandlers, startPlugins } = registerPlugins(app, createRouter(remotes, tasks), [
    createAccessPlugin({ access, runtime, projects, getUrl, onTokenChanged: handleTokenChange }),
    createChecksPlugin({
      taskVariables,
      dataDirectory,
      projects,
      launcher,
      artifacts,
      commands,
      subtaskTrees,
      notifyFilesChanged,
    }),
    createCommentsPlugin({ runtime, comments, views }),
    createControlPlugin({ supervisor, closing, getServerInfo, stopServer }),
    createConversationListPlugin({ runtime, tasks, projects, settings }),
    createDeliveriesPlugin({ runtime, projects, supervisor, texts, views }),
    createDemoPlugin({ dataDirectory, settings, projects, creation, views }),
    createDiffSizesPlugin({ dataDirectory, runtime, diffs, rounds }),
    createDiffsPlugin({ runtime, diffs }),
    createDoctorPlugin({ dataDirectory, projects }),
    createImportPlugin({ dataDirectory, settings, database, tasks, texts, timeline, projects, creation, views, push }),
    createInspectorPlugin({ database, runtime, supervisor }),
    notifications.plugin,
    createProjectsPlugin({ projects, runtime }),
    createRemotesPlugin(remotes),
    createRelocationPlugin({ dataDirectory, database, runtime, projects, closing }),
    createPullRequestsPlugin({
      dataDirectory,
      runtime,
      projects,
      gitActions,
      timeline,
      texts,
      artifacts,
      captures,
      commands,
      views,
    }),
    createRoundsPlugin({
      dataDirectory,
      runtime,
      timeline,
      projects,
      rounds,
      captures,
      usageRepository,
      views,
      notifyFilesChanged,
    }),
    search.plugin,
    createSessionsPlugin({ dataDirectory, runtime, supervisor, launcher, views, getServerInfo }),
    createSettingsPlugin({ dataDirectory, settings, projects }),
    createShellsPlugin({ runtime, supervisor, launcher, preflight, views }),
    createSubtasksPlugin({ runtime, texts, gitActions, subtaskTrees, children }),
    createTasksPlugin({
      dataDirectory,
      runtime,
      tasks,
      timeline,
      projects,
      creation,
      recovery,
      closing,
      deletion,
      views,
    }),
    createToolsPlugin({
      undo,
      launcher,
      texts,
      diffs,
      projects,
      dataDirectory,
      runtime,
      secrets,
      settings,
      supervisor,
      verifier,
      spool,
      timeline,
      views,
      rounds,
      captures,
      artifacts,
      commands,
      logger,
      ready,
    }),
    createUndoPlugin(undo),
    createUsagePlugin({ usage }),
    createWorktreesPlugin({
      taskVariables,
      dataDirectory,
      settings,
      captures,
      runtime,
      tasks,
      projects,
      artifacts,
      commands,
      watchers,
      worktreeCreation,
      gitActions,
      views,
      notifyFilesChanged,
    }),
  ]);
  const startup = createStartup({
    runtime,
    outbox,
    supervisor,
    launcher,
    deletion,
    recovery,
    settings,
    views,
    remotes,
    notifier: notifications.notifier,
    logger,
    effectHandlers,
    startPlugins,
  });

  return {
    app,
    getToken: () => secrets.token,
    start: () => startup.start(),

    close(): void {
      startup.stopDeadlines();
      remotes.stop();
      runtime.stop();
      supervisor.close();
      watchers.close();
      search.indexer.close();
      database.close();
    },
  };
}
