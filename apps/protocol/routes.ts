/**
 * The route of every operation of the API, by its id. This file is apart from the schemas (`operations.ts`), so that the
 * page and the CLI can call the API without loading them.
 */
import { getActionSlug, type ActionOperationId } from './action-routes.ts';

/** The route of a simple action is not listed: `getRoute` derives it from the operation's id. */
const routes = {
  login: 'POST /api/login',
  linkCreate: 'POST /api/links',
  tokenRotate: 'POST /api/token/rotate',
  serverGet: 'GET /api/server',
  serverStop: 'POST /api/server/stop',
  settingsGet: 'GET /api/settings',
  settingsSave: 'PUT /api/settings',
  agentList: 'GET /api/agents',
  doctor: 'GET /api/doctor',
  usageGet: 'GET /api/usage',
  quotaList: 'GET /api/quotas',
  search: 'GET /api/search',
  notificationTest: 'POST /api/notifications/test',

  machineList: 'GET /api/machines',
  machineAdd: 'POST /api/machines',
  machineReconnect: 'POST /api/machines/:name/reconnect',
  machineRemove: 'DELETE /api/machines/:name',

  demoStart: 'POST /api/demo',
  importRun: 'POST /api/import',
  importAgents: 'POST /api/import/agents',

  folderList: 'GET /api/folders',
  projectList: 'GET /api/projects',
  projectOpen: 'POST /api/projects',
  projectRelocate: 'POST /api/projects/relocate',
  conversationList: 'GET /api/projects/:id/conversations',
  projectUpdate: 'PATCH /api/projects/:id',
  projectRemove: 'DELETE /api/projects/:id',
  projectCloseAll: 'POST /api/projects/:id/close-all',

  workspaceTaskList: 'GET /api/tasks',
  workspaceTaskIdList: 'GET /api/task-ids',
  workspaceTaskCreate: 'POST /api/tasks',
  workspaceTaskResumeAll: 'POST /api/tasks/resume-all',
  workspaceTaskGet: 'GET /api/tasks/:id',
  workspaceTaskRename: 'PATCH /api/tasks/:id',
  workspaceTaskDelete: 'DELETE /api/tasks/:id',
  workspaceTaskResume: 'POST /api/tasks/:id/resume',
  workspaceTaskSay: 'POST /api/tasks/:id/say',
  workspaceTaskReplaceExecutor: 'POST /api/tasks/:id/executor',
  workspaceTaskConfirmConversation: 'POST /api/tasks/:id/confirm-conversation',
  workspaceTaskTimeline: 'GET /api/tasks/:id/timeline',
  workspaceTaskSaveImage: 'POST /api/tasks/:id/images',

  roundList: 'GET /api/tasks/:id/rounds',
  roundReview: 'POST /api/tasks/:id/rounds/:round/review',
  roundCancel: 'POST /api/tasks/:id/rounds/:round/cancel',
  roundAnswer: 'POST /api/tasks/:id/rounds/:round/answer',
  roundAccept: 'POST /api/tasks/:id/rounds/:round/accept',
  roundReject: 'POST /api/tasks/:id/rounds/:round/reject',
  workspaceTaskSetApproval: 'PUT /api/tasks/:id/approve-rounds',
  roundEvidence: 'GET /api/tasks/:id/rounds/:round/evidence',
  workspaceTaskMarkdown: 'GET /api/tasks/:id/markdown',

  diffGet: 'GET /api/tasks/:id/diff',
  diffList: 'GET /api/tasks/:id/diff/files',
  diffFile: 'GET /api/tasks/:id/diff/file',

  commentList: 'GET /api/tasks/:id/comments',
  commentAdd: 'POST /api/tasks/:id/comments',
  commentSend: 'POST /api/tasks/:id/comments/send',
  commentEdit: 'PATCH /api/tasks/:id/comments/:comment',
  commentDelete: 'DELETE /api/tasks/:id/comments/:comment',

  pullRequestPreview: 'GET /api/tasks/:id/pull-request',
  pullRequestCreate: 'POST /api/tasks/:id/pull-request',
  pullRequestRefresh: 'POST /api/tasks/:id/pull-request/refresh',
  projectBranches: 'GET /api/projects/:id/branches',
  undoPreview: 'GET /api/tasks/:id/undo',
  undoApply: 'POST /api/tasks/:id/undo',
  redoPreview: 'GET /api/tasks/:id/redo',
  redoApply: 'POST /api/tasks/:id/redo',

  worktreeGet: 'GET /api/tasks/:id/worktree',
  worktreeHooks: 'GET /api/tasks/:id/worktree/hooks',
  worktreeIgnored: 'GET /api/tasks/:id/worktree/ignored',
  worktreeCommit: 'POST /api/tasks/:id/worktree/commit',
  worktreeMerge: 'POST /api/tasks/:id/worktree/merge',
  worktreeBase: 'GET /api/tasks/:id/worktree/base',
  worktreeUpdate: 'POST /api/tasks/:id/worktree/update',
  worktreeLosses: 'GET /api/tasks/:id/worktree/losses',
  worktreeRemove: 'POST /api/tasks/:id/worktree/remove',

  terminalColorsSave: 'PUT /api/terminal-colors',
  slotScreen: 'GET /api/tasks/:id/slots/:slot/screen',
  slotKeys: 'POST /api/tasks/:id/slots/:slot/keys',
  slotMarkReady: 'POST /api/tasks/:id/slots/:slot/ready',
  slotPromptGet: 'GET /api/tasks/:id/slots/:slot/prompt',
  slotPromptSend: 'POST /api/tasks/:id/slots/:slot/prompt',

  shellOpen: 'POST /api/tasks/:id/shells',
  shellClose: 'DELETE /api/tasks/:id/shells/:shell',
  shellScreen: 'GET /api/tasks/:id/shells/:shell/screen',
  shellKeys: 'POST /api/tasks/:id/shells/:shell/keys',
  runStart: 'POST /api/tasks/:id/run/start',
  runStop: 'POST /api/tasks/:id/run/stop',

  deliveryText: 'GET /api/tasks/:id/deliveries/:delivery',
  deliverySendNow: 'POST /api/tasks/:id/deliveries/:delivery/send',
  deliveryWithdraw: 'POST /api/tasks/:id/deliveries/:delivery/withdraw',
  deliveryResend: 'POST /api/tasks/:id/deliveries/:delivery/resend',

  workspaceTaskInspect: 'GET /api/tasks/:id/actors',
  workspaceTaskLog: 'GET /api/tasks/:id/log',
  workspaceTaskExport: 'GET /api/tasks/:id/export',
  slotStartup: 'GET /api/tasks/:id/slots/:slot/startup',
  slotEvidence: 'GET /api/tasks/:id/slots/:slot/evidence',

  orphanScreen: 'GET /api/orphans/:session/screen',
  orphanEnd: 'POST /api/orphans/:session/end',
  orphanDismiss: 'POST /api/orphans/:session/dismiss',
} as const;

type ListedOperationId = keyof typeof routes;
export type OperationId = ListedOperationId | ActionOperationId;
export type RouteOf<Id extends OperationId> = Id extends ListedOperationId
  ? (typeof routes)[Id]
  : `POST /api/tasks/:id/${string}`;

const isListed = (id: OperationId): id is ListedOperationId => id in routes;

export const STREAM_PATH = '/api/stream';

export function getRoute(id: OperationId): { method: string; path: string } {
  if (!isListed(id)) return { method: 'POST', path: `/api/tasks/:id/${getActionSlug(id)}` };
  const [method = '', path = ''] = routes[id].split(' ');
  return { method, path };
}

/** The close code of a terminal's WebSocket, for a Session of which no screen is kept. */
export const NO_SUCH_TERMINAL = 4404;
