/**
 * The user's actions on a Task. A simple action takes no input but the Task's id, and its declaration here yields its
 * event, permission, route, operation, handler, CLI command and the page's request. The page imports only this file's
 * types, which keeps these texts out of its bundle.
 */

export interface SimpleAction {
  /** The operation's summary in the OpenAPI document. */
  summary: string;
  /** The CLI command's description, if it differs from `summary`. `false` if the CLI defines the command separately. */
  help?: string | false;
  /** The event carries a `preflightResult`, which the action's own handler computes. */
  needsPreflight?: true;
  /** The event has an optional `executor`. The action's operation and CLI command are defined separately. */
  takesExecutor?: true;
}

/** In the order in which they are listed. An action that `hasInput` defines its event and operation separately. */
const userActions = {
  close: { summary: 'Close a Task. It answers when the processes are gone.', help: false },
  reopen: 'hasInput',
  continue: { summary: 'Look at the starting terminals again' },
  restart: {
    summary: 'Restart Pair: close both terminals and open fresh ones',
    help: false,
    takesExecutor: true,
  },
  restartEnded: { summary: 'Restart the Custom Terminal that has ended, and leave the other running' },
  return: {
    summary: 'Return to the saved Conversation',
    help: 'return to the saved Conversation after the planner has switched to another',
    needsPreflight: true,
  },
  handOver: {
    summary:
      'Close this Task, and start a new one on the Conversation that the planner switched to. Gives the new Task.',
    help: 'close the Task, and start a new one on the Conversation that the planner switched to',
    needsPreflight: true,
  },
  archive: {
    summary: 'Close and hide a Task. It answers when the processes are gone.',
    help: 'close a Task and hide it',
  },
  unarchive: { summary: 'Bring back an archived Task, closed' },
  delete: 'hasInput',
  pause: { summary: 'Hold back deliveries' },
  unpause: { summary: 'Let deliveries through' },
  say: 'hasInput',
  tell: {
    summary: 'Tell the planner of an interrupted or unreviewed round',
    help: 'tell the planner of an interrupted or unreviewed round',
  },
  nudge: { summary: 'Ask the executor to report on its round' },
  retry: { summary: 'Continue an agent whose turn ended with an error or a usage limit' },
  replaceExecutor: 'hasInput',
  approve: 'hasInput',
  requestChanges: 'hasInput',
  cancel: 'hasInput',
  answer: 'hasInput',
  accept: 'hasInput',
  reject: 'hasInput',
  setApproval: 'hasInput',
} as const satisfies Record<string, SimpleAction | 'hasInput'>;

export type ActionName = keyof typeof userActions;

type NamesMatching<Shape> = {
  [Name in ActionName]: (typeof userActions)[Name] extends Shape ? Name : never;
}[ActionName];

export type SimpleActionName = NamesMatching<SimpleAction>;
export type PreflightActionName = NamesMatching<{ needsPreflight: true }>;

export type ExecutorActionName = NamesMatching<{ takesExecutor: true }>;

export const actionNames = Object.keys(userActions) as ActionName[];

export const simpleActions = Object.entries(userActions).filter(([, action]) => action !== 'hasInput') as [
  name: SimpleActionName,
  action: SimpleAction,
][];

/** What resolves a blocker besides an action on the Task: one on a slot, a delivery or a subtask, or input in the terminal. */
export const otherRemedies = ['markReady', 'sendNow', 'resend', 'openTerminal', 'openSubtask'] as const;
export type Remedy = ActionName | (typeof otherRemedies)[number];
