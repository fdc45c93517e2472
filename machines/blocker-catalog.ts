import type { Remedy } from './user-actions.ts';

interface BlockerDefinition {
  /** What blocks the Task. `{{agent}}` is the slot's label, `{{planner}}` the planner's, `{{round}}` the round's id, `{{subtask}}` a subtask's name, and `{{time}}` a reset time. */
  reason: string;
  /** The next step. `{{task}}` is the Task's id, `{{child}}` a subtask's, `{{slot}}` the slot's name, and `{{delivery}}` the delivery's id. */
  next: string;
  remedy: Remedy | null;
  needsUser: boolean;
}

const defineTransientBlocker = (reason: string, next: string, remedy: Remedy | null = null): BlockerDefinition => ({
  reason,
  next,
  remedy,
  needsUser: false,
});
const defineUserBlocker = (reason: string, next: string, remedy: Remedy): BlockerDefinition => ({
  reason,
  next,
  remedy,
  needsUser: true,
});

const ANSWER_HINT = 'Answer it in the terminal; Tandem never answers for you.';
const REOPEN_HINT = 'Reopen the Task: `tandem task reopen {{task}}`.';
const RECOVER_HINT = 'Recover the executor: `tandem task reopen {{task}}`.';
const RESTART_HINT = 'Restart the pair: `tandem task restart {{task}}`.';
const RESTART_ENDED_HINT = 'Restart that terminal: `tandem task restart-ended {{task}}`.';
const RETURN_HINT = 'Return to the saved conversation: `tandem task return {{task}}`.';
const TELL_HINT = 'Tell {{planner}}: `tandem task tell {{task}}`.';
const RETRY_HINT = 'Continue it: `tandem task retry {{task}}`.';
const REPLACE_HINT = 'Replace the executor: `tandem task executor {{task}}`.';
const LIMIT_REASON = '{{agent}} has reached its usage limit, which resets at {{time}}.';
const QUOTA_REASON = '{{agent}} has reached its usage limit, and Tandem does not know when it resets.';
const UNPAUSE_HINT = 'Let deliveries through: `tandem task unpause {{task}}`.';

/** Every blocker of a Task or a delivery, with its user-facing text. */
export const blockerCatalog = {
  ready: defineTransientBlocker('The Task is ready.', 'Type in its terminals.'),
  archived: defineTransientBlocker(
    'The Task is archived.',
    'Unarchive it: `tandem task unarchive {{task}}`.',
    'unarchive',
  ),
  closing: defineTransientBlocker('The Task is waiting for its processes to end.', 'This takes a few seconds at most.'),
  closed: defineTransientBlocker('The Task is closed, and its Conversation is saved.', REOPEN_HINT, 'reopen'),
  closedUnbound: defineTransientBlocker(
    'The Task was closed before {{planner}} saved a Conversation.',
    RESTART_HINT,
    'restart',
  ),
  closedCustom: defineTransientBlocker('The Task is closed.', RESTART_HINT, 'restart'),
  closedInConflict: defineTransientBlocker(
    'The Task was closed after {{planner}} switched to another Conversation.',
    RETURN_HINT,
    'return',
  ),
  removingWorktree: defineTransientBlocker("The Task's worktree is being removed.", 'Wait for Git to finish.'),
  worktreeRemoved: defineTransientBlocker(
    "The Task's worktree was removed, so it can't be opened again.",
    'Start a new Task to go on. Archive this one: `tandem task archive {{task}}`.',
    'archive',
  ),

  conflict: defineUserBlocker('{{planner}} switched to another Conversation.', RETURN_HINT, 'return'),
  plannerExited: defineUserBlocker('{{agent}} is not running.', REOPEN_HINT, 'reopen'),
  plannerExitedUnbound: defineUserBlocker('{{agent}} ended before it saved a Conversation.', RESTART_HINT, 'restart'),
  plannerLaunchFailed: defineUserBlocker('{{agent}} could not be started.', REOPEN_HINT, 'reopen'),
  executorExited: defineUserBlocker('{{agent}}, the executor, is not running.', RECOVER_HINT, 'reopen'),
  executorLaunchFailed: defineUserBlocker('{{agent}}, the executor, could not be started.', RECOVER_HINT, 'reopen'),
  launchFailed: defineUserBlocker('{{agent}} could not be started.', RESTART_HINT, 'restart'),
  terminalLaunchFailed: defineUserBlocker('{{agent}} could not be started.', RESTART_ENDED_HINT, 'restartEnded'),
  terminalExited: defineUserBlocker('{{agent}} has ended.', RESTART_ENDED_HINT, 'restartEnded'),
  roleUncertain: defineUserBlocker(
    'Nobody knows whether {{agent}} received its role.',
    'A role is never typed twice, so Close the Task, then Reopen it. Start with `tandem task close {{task}}`.',
    'close',
  ),
  plannerWithoutRole: defineUserBlocker(
    '{{agent}} left its startup before it got its role, so nothing is sent to it.',
    RESTART_HINT,
    'restart',
  ),
  executorWithoutRole: defineUserBlocker(
    '{{agent}}, the executor, left its startup before it got its role, so nothing is sent to it.',
    REPLACE_HINT,
    'replaceExecutor',
  ),

  launching: defineTransientBlocker('{{agent}} is being launched.', 'This usually takes a moment.'),
  starting: defineTransientBlocker('{{agent}} is starting.', 'This usually takes a few seconds.'),
  overdue: defineUserBlocker(
    '{{agent}} shows a screen that Tandem does not recognise.',
    'Look at its terminal, and mark it ready if it is at its prompt. The command is `tandem task ready {{task}} {{slot}}`.',
    'markReady',
  ),

  login: defineUserBlocker('{{agent}} is asking you to sign in.', ANSWER_HINT, 'openTerminal'),
  trust: defineUserBlocker('{{agent}} is asking whether to trust this folder.', ANSWER_HINT, 'openTerminal'),
  update: defineUserBlocker('{{agent}} is offering an update.', ANSWER_HINT, 'openTerminal'),
  permission: defineUserBlocker('{{agent}} is asking for your permission.', ANSWER_HINT, 'openTerminal'),
  question: defineUserBlocker('{{agent}} is asking you a question.', ANSWER_HINT, 'openTerminal'),
  limit: defineUserBlocker('{{agent}} is asking what to do about its usage limit.', ANSWER_HINT, 'openTerminal'),
  picker: defineUserBlocker(
    '{{agent}} has a menu open.',
    'Choose from it, or close it, in the terminal.',
    'openTerminal',
  ),
  conversationLocked: defineUserBlocker(
    'This Conversation is open in another program.',
    "Close it there, then retry in {{agent}}'s terminal.",
    'openTerminal',
  ),
  conversationArchived: defineUserBlocker(
    'This Conversation is archived in {{planner}}.',
    "Unarchive it in {{agent}}'s terminal.",
    'openTerminal',
  ),
  conversationList: defineUserBlocker(
    '{{agent}} shows its list of Conversations.',
    "Open this Task's Conversation in the terminal.",
    'openTerminal',
  ),
  other: defineUserBlocker('{{agent}} is asking you something.', ANSWER_HINT, 'openTerminal'),

  otherConversation: defineUserBlocker(
    '{{planner}} shows another Conversation, so nothing is sent to it.',
    RETURN_HINT,
    'return',
  ),
  roundInterrupted: defineUserBlocker('The executor ended in the middle of {{round}}.', TELL_HINT, 'tell'),
  roundUnreviewed: defineUserBlocker('{{round}} is done, and {{planner}} is not reviewing it.', TELL_HINT, 'tell'),
  closedSubtask: defineTransientBlocker(
    'The subtask has ended, or its parent Task is closed.',
    'Its rounds and their diffs stay readable.',
  ),
  subtaskNeedsUser: defineUserBlocker(
    '{{subtask}} needs you.',
    'See what it waits for: `tandem task show {{child}}`.',
    'openSubtask',
  ),
  subtaskLimited: defineTransientBlocker(
    'The executor of {{subtask}} has reached its usage limit, which resets at {{time}}.',
    'It continues after the reset.',
    'openSubtask',
  ),
  subtaskUnreviewed: defineUserBlocker(
    '{{subtask}} waits for {{planner}}, which is not acting on it.',
    TELL_HINT,
    'tell',
  ),
  awaitsApproval: defineUserBlocker(
    'The instruction for {{round}} awaits your approval.',
    'Send, edit or reject it. The commands are `tandem task show {{task}}`, then `tandem task accept {{task}}` or `tandem task reject {{task}} NOTE`.',
    'accept',
  ),
  questionOpen: defineTransientBlocker(
    '{{agent}} asked a question on {{round}}.',
    '{{planner}} answers it, unless you do first.',
    'answer',
  ),
  questionUnanswered: defineUserBlocker(
    '{{agent}} asked a question on {{round}}, and {{planner}} has not answered it.',
    'Answer it: `tandem task answer {{task}} TEXT`.',
    'answer',
  ),
  executorQuiet: defineUserBlocker(
    '{{agent}} has gone idle without reporting on {{round}}.',
    'Ask it to report: `tandem task nudge {{task}}`.',
    'nudge',
  ),
  stalled: defineUserBlocker(
    '{{agent}} shows no sign of work, and {{round}} is still open.',
    'Look at its terminal: it holds a draft, waits for a background command, or shows a screen that Tandem does not recognise.',
    'openTerminal',
  ),
  plannerLimited: defineTransientBlocker(LIMIT_REASON, 'It continues after the reset.', 'retry'),
  executorLimited: defineTransientBlocker(
    LIMIT_REASON,
    `It continues after the reset. ${REPLACE_HINT}`,
    'replaceExecutor',
  ),
  plannerOutOfQuota: defineUserBlocker(QUOTA_REASON, `Wait for the reset. ${RETRY_HINT}`, 'retry'),
  executorOutOfQuota: defineUserBlocker(
    QUOTA_REASON,
    'Continue it after the reset, or replace it. The commands are `tandem task retry {{task}}` and `tandem task executor {{task}}`.',
    'replaceExecutor',
  ),
  notContinued: defineUserBlocker(
    "{{agent}} was expected to continue by itself after its usage limit's reset, and has not.",
    RETRY_HINT,
    'retry',
  ),
  selectingFallback: defineTransientBlocker(
    '{{agent}} has reached its usage limit.',
    'Tandem is looking for a fallback executor.',
  ),
  backingOff: defineTransientBlocker("{{agent}}'s turn ended with an error.", 'Tandem continues it shortly.', 'retry'),
  turnFailed: defineUserBlocker("{{agent}}'s turns keep ending with an error.", RETRY_HINT, 'retry'),
  signInFailed: defineUserBlocker(
    '{{agent}} is not signed in, or its credentials were refused.',
    `Sign in from its terminal. ${RETRY_HINT}`,
    'retry',
  ),
  executorOverrun: defineUserBlocker(
    '{{agent}} is still working on {{round}}, which was cancelled.',
    'Interrupt it in its terminal.',
    'openTerminal',
  ),
  roundLimit: defineUserBlocker(
    'The agents have run many rounds without you, so the Task paused itself.',
    UNPAUSE_HINT,
    'unpause',
  ),
  paused: defineTransientBlocker('Deliveries are paused.', UNPAUSE_HINT, 'unpause'),
  checking: defineTransientBlocker("The Project's check is running on {{round}}.", '{{planner}} is told when it ends.'),

  deliveryUncertain: defineUserBlocker(
    'Nobody knows whether a message reached {{agent}}.',
    'Look at its terminal. Press Enter if the text is waiting there; resend it if it is missing. If its Enter is rebound, set its submitKey in Settings.',
    'resend',
  ),
  messageUnsent: defineUserBlocker(
    'Your message was not sent, because the session of {{agent}} ended first.',
    'Resend it, or dismiss it. The command is `tandem task resend {{task}} {{delivery}}`.',
    'resend',
  ),
  waitsForStartup: defineTransientBlocker(
    'A message waits for {{agent}} to finish starting.',
    'It is sent when the prompt shows.',
    'openTerminal',
  ),
  waitsForGit: defineTransientBlocker(
    'The instruction for {{round}} waits for a Git action, such as Commit or Merge.',
    'It is sent when the action ends.',
  ),
  waitsForSetup: defineTransientBlocker(
    "The instruction for {{round}} waits for the worktree's setup command.",
    'It is sent when the command ends.',
  ),
  waitsForTurn: defineTransientBlocker(
    'A message waits for {{agent}} to finish its turn.',
    'Let it wait, or send it now.',
    'sendNow',
  ),
  waitsForLimit: defineTransientBlocker(
    "A message waits for {{agent}}'s usage limit to reset.",
    'Let it wait, or send it now.',
    'sendNow',
  ),
  waitsForEarlier: defineTransientBlocker(
    'A message to {{agent}} waits for an earlier one.',
    'They are sent in order.',
  ),
  waitsForTask: defineTransientBlocker('A notice to {{agent}} waits for the Task to be ready.', 'It is sent then.'),
  waitsForDraft: defineUserBlocker(
    "A message waits because {{agent}}'s prompt holds your draft.",
    'Send or clear the draft in the terminal.',
    'openTerminal',
  ),
  waitsForDialog: defineUserBlocker('A message waits because {{agent}} shows a dialog.', ANSWER_HINT, 'openTerminal'),
  waitsForPrompt: defineUserBlocker(
    'A message waits because you interrupted {{agent}}.',
    'Give it your next prompt, or send the message now.',
    'sendNow',
  ),
  waitsForKnownScreen: defineUserBlocker(
    "A message waits because Tandem does not recognise {{agent}}'s screen.",
    'Send it now: Tandem pastes it and leaves Enter to you.',
    'sendNow',
  ),
} satisfies Record<string, BlockerDefinition>;

export type BlockerCode = keyof typeof blockerCatalog;
