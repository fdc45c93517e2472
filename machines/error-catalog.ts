interface ErrorDefinition {
  status: number;
  message: string;
  /** What the user can do about it. */
  next: string;
  /** What a model should do instead, where that differs. */
  forAgent?: string;
}

const defineConflict = (message: string, next: string, forAgent?: string): ErrorDefinition => ({
  status: 409,
  message,
  next,
  ...(forAgent && { forAgent }),
});
const defineError = (status: number, message: string, next: string): ErrorDefinition => ({ status, message, next });

const STOP_HINT = 'Stop, and tell the user.';
const STATUS_HINT = 'Call the status tool, and act on what it shows.';
const NEW_TASK_HINT = 'start a new Task for a clean context';

/**
 * Every error that Tandem reports. The charts' preconditions and the server both use these codes. The placeholders
 * describe the Task's planner: see `getPlannerValues` in the protocol.
 */
export const errorCatalog = {
  TASK_ARCHIVED: defineConflict('This Task is archived.', 'Unarchive it first.', STOP_HINT),
  TASK_CLOSED: defineConflict('This Task is closed.', 'Reopen it first.', STOP_HINT),
  TASK_CUSTOM: defineConflict(
    'A Custom Terminals Task has no roles, rounds or Conversation.',
    'Use Restart Pair for fresh terminals.',
  ),
  TASK_NOT_READY: defineConflict(
    'The Task is not ready.',
    'See what it waits for with `tandem task why`.',
    'End your turn. Tandem sends you a notice when the Task is ready; dispatch again then.',
  ),
  TASK_NOT_ARCHIVED: defineConflict('This Task is not archived.', 'Archive it first.'),
  TASK_CLOSING: defineConflict("This Task's processes are still ending.", 'Try again in a few seconds.'),
  TASK_NOT_FOUND: defineError(404, 'There is no such Task.', 'See the Tasks with `tandem task list`.'),
  TASK_AMBIGUOUS: defineError(400, 'Several Tasks have an id that starts like this.', 'Type more of the id.'),
  TASK_UNREADABLE: defineError(
    500,
    "This Task's record can't be read. It was kept as it is.",
    'Restore the database from a backup, or start a new Task on its Conversation.',
  ),
  NOTHING_TO_RECOVER: defineConflict(
    'Both terminals are running, so there is nothing to reopen.',
    'Go on in them, or close the Task first.',
  ),
  NO_ENDED_TERMINAL: defineConflict(
    'The Task has no Custom Terminal that has ended.',
    'For an agent that has ended, use Reopen.',
  ),
  NOTHING_TO_CONTINUE: defineConflict(
    'No terminal is in the middle of its startup.',
    'Use Reopen for a terminal that has ended.',
  ),
  NOTHING_TO_TELL: defineConflict('No round waits for this agent.', 'Type in its terminal instead.'),
  NOTHING_TO_RETRY: defineConflict(
    "No agent's last turn ended with an error or a usage limit.",
    'Type in its terminal instead.',
  ),
  RESTART_BOUND: defineConflict(
    'Restart Pair would drop the saved Conversation.',
    `Use Reopen to go on with it, or ${NEW_TASK_HINT}.`,
  ),
  ROLE_UNCERTAIN: defineConflict(
    'Nobody knows whether the agent received its role, and a role is never sent twice.',
    'Close the Task, then Reopen it.',
    STOP_HINT,
  ),
  SLOT_NOT_FOUND: defineError(
    404,
    'This Task has no such slot.',
    'Use planner or executor; in a Custom Task, terminal1 or terminal2.',
  ),
  SLOT_NOT_LIVE: defineConflict('That terminal is not running.', 'Reopen or restart the Task first.'),
  SLOT_BLOCKED: defineConflict('That terminal shows a dialog.', 'Answer it in the terminal first.'),
  SESSION_ORPHANED: defineConflict(
    'A terminal that no Task explains is still running in this folder.',
    'Look at it with `tandem orphans`, then end or dismiss it.',
  ),
  SHELL_NOT_FOUND: defineError(404, 'The Task has no such shell.', 'List its shells with `tandem task show`.'),
  TOO_MANY_SHELLS: defineConflict('The Task has reached its limit of shells.', 'Close one first.'),
  NO_RUN_COMMAND: defineConflict('The Project has no run command.', 'Set one with `tandem project run`.'),
  RUN_STOPPING: defineConflict('The run command is still stopping.', 'Start it again when it has ended.'),
  SESSION_NOT_FOUND: defineError(404, 'There is no such Session.', 'Read the Task again for its current Sessions.'),

  CONVERSATION_REQUIRED: defineError(
    400,
    'This Task has no saved Conversation.',
    "Give a Conversation's UUID, or use Restart Pair to start fresh.",
  ),
  CONVERSATION_INVALID: defineError(
    400,
    'That is not a UUID.',
    'Copy the 36 characters that {{resumeCommand}} or /status shows.',
  ),
  CONVERSATION_NOT_FOUND: defineError(
    404,
    '{{Planner}} has no record of that Conversation.',
    `Check {{homeVariable}} and Reopen again, or ${NEW_TASK_HINT}.`,
  ),
  CONVERSATION_AMBIGUOUS: defineConflict(
    "{{Planner}}'s records of that Conversation disagree.",
    `Remove the stray copy from {{planner}}'s folder, or ${NEW_TASK_HINT}.`,
  ),
  CONVERSATION_UNREADABLE: defineConflict(
    "{{Planner}}'s record of that Conversation is in a form that Tandem can't read.",
    `Update Tandem, or ${NEW_TASK_HINT}.`,
  ),
  CONVERSATION_NOT_PRIMARY: defineConflict(
    'That UUID belongs to a subagent or a side chat.',
    'Give the UUID of the main Conversation.',
  ),
  CONVERSATION_WRONG_PROJECT: defineConflict(
    'That Conversation belongs to another folder.',
    `Open it from its own folder, or ${NEW_TASK_HINT}.`,
  ),
  CONVERSATION_MISMATCH: defineConflict(
    "That is not this Task's Conversation.",
    'Use the saved one, or start a new Task on the other.',
    "Only the Task's own main conversation can dispatch and review. Report back to it, or tell the user.",
  ),
  CONVERSATION_TAKEN: defineConflict(
    'Another Task holds that Conversation.',
    'Reopen that Task, or archive it and delete its data.',
  ),
  CONVERSATION_IN_USE: defineConflict(
    'That Conversation is open in another program.',
    'Exit that program, then try again.',
  ),
  CONVERSATION_CONFLICT: defineConflict(
    '{{Planner}} switched to another Conversation in this Task.',
    'Use "Return to saved conversation" (`tandem task return`), or continue the other one in a new Task.',
    STOP_HINT,
  ),
  NO_CONFLICT: defineConflict(
    '{{Planner}} has not left the saved Conversation.',
    'Use Reopen for a terminal that has ended.',
  ),

  AGENT_NOT_FOUND: defineError(
    422,
    "The agent's command was not found.",
    'Install it, or set its command in config.json.',
  ),
  LOGIN_SHELL_FAILED: defineError(
    422,
    "Your login shell did not print the Project's environment.",
    "Run `tandem` in the Project's directory, or correct the shell's startup files.",
  ),
  AGENT_UNKNOWN: defineError(
    400,
    'There is no agent of that name.',
    'See the agents with `tandem doctor`, or add one to config.json.',
  ),
  AGENT_OPTION_REFUSED: defineError(422, "One of the agent's arguments can't be used.", 'Remove it from config.json.'),
  CONFIG_INVALID: defineError(422, 'config.json has a mistake.', 'Correct the file; Tandem has left it as it is.'),

  CLAIMS_MISSING: defineError(
    401,
    'This process was not started by a Tandem Task.',
    'Run the tool from the terminal of a planner or an executor.',
  ),
  CLAIMS_STALE: {
    ...defineError(403, "This process is not the slot's current Session.", 'Read the Task again.'),
    forAgent: STOP_HINT,
  },
  CLAIMS_WRONG_SLOT: defineError(403, 'That tool belongs to the other agent.', 'Use only the tools of your own role.'),
  SOCKET_DENIED: defineError(
    403,
    "A sandbox stops this command from reaching Tandem's socket.",
    'Ask the user to allow workspace-message outside the sandbox, then run it again.',
  ),

  ROUND_OPEN: defineConflict(
    'A round is still open.',
    'Give its verdict or cancel it first.',
    'If it is DONE, review it. Otherwise end your turn and wait for the notice, or cancel it.',
  ),
  SUBTASK_OPEN: defineConflict(
    'A subtask is still open.',
    'Wait until it is integrated, or cancel it.',
    'Each subtask must be integrated or cancelled first. Call `review` with `wait`, or `cancel`; `status` lists them.',
  ),
  TOO_MANY_SUBTASKS: defineConflict(
    'A Task can have 64 open subtasks, and 256 in all.',
    'Wait until some are integrated, or cancel some.',
    'Nothing was delegated. Delegate fewer, and the rest once these are integrated.',
  ),
  TASK_IS_SUBTASK: defineConflict(
    'This Task is a subtask, and its parent decides that.',
    'Do it in the parent Task, or cancel the subtask.',
  ),
  INTEGRATION_CONFLICT: defineConflict(
    "The subtask's changes conflict with the parent's working tree.",
    'Send it another round, which runs on the merged tree, or cancel it.',
  ),
  INTEGRATION_CHECK_FAILED: defineConflict(
    "The Project's check did not pass on the merged tree.",
    'Send the subtask another round, which runs on the merged tree, or cancel it.',
  ),
  INTEGRATION_FAILED: defineConflict(
    'The subtask could not be merged.',
    'Remove the cause and approve it again, or cancel it.',
  ),
  INTEGRATION_STOPPED: defineConflict('The Task was closed during the integration.', 'It runs again after Reopen.'),
  USER_MESSAGE_UNREAD: defineConflict(
    'The user wrote a message, and it has not been delivered to the planner.',
    'Send, resend or withdraw the message.',
    'The Task is not finished. End your turn now: Tandem then sends you the message. Call `finish` again after you have dealt with it.',
  ),
  USER_NOTE_UNREAD: defineConflict(
    'The user wrote a note on a round, and it has not been delivered to the planner.',
    'Send, resend or withdraw the note.',
    'No round was opened. End your turn now: Tandem then sends you the note, or asks the user to. Dispatch again after you have read it.',
  ),
  QUESTION_OPEN: defineConflict(
    'The executor has an open question.',
    'Answer it first.',
    'This question was not sent. End your turn now, and ask again after the answer has arrived.',
  ),
  NO_QUESTION: defineConflict(
    'The executor has asked no such question in this round.',
    'Look at the round.',
    STATUS_HINT,
  ),
  INSTRUCTION_UNAPPROVED: defineConflict(
    "The round's instruction awaits the user's approval.",
    'Accept or reject it first.',
    'You have no round yet. End your turn, and wait for an instruction.',
  ),
  NOTHING_TO_APPROVE: defineConflict('No instruction awaits approval.', 'Look at the current round.'),
  ROUND_STALE: defineConflict('That is not the current round.', 'Look at the current round.', STATUS_HINT),
  ROUND_NOT_YOURS: defineConflict('That round was not sent to this executor.', 'Wait for a new instruction.'),
  ROUND_TRANSITION: defineConflict(
    "The round can't go there from its present status.",
    'Look at its status first.',
    STATUS_HINT,
  ),
  ROUND_NOT_FOUND: defineError(404, 'This Task has no such round.', 'See its rounds with `tandem task timeline`.'),
  REVISION_STALE: defineConflict('The round has changed since that Revision.', 'Look at it again.', STATUS_HINT),

  DELIVERY_NOT_FOUND: defineError(404, 'There is no such delivery.', 'See the deliveries with `tandem task show`.'),
  DELIVERY_NOT_WAITING: defineConflict('That delivery is no longer waiting.', 'Resend it if it did not arrive.'),
  DELIVERY_PENDING: defineConflict('A delivery is on its way to that terminal.', 'Wait for it, or withdraw it.'),
  DELIVERY_UNSAFE: defineConflict(
    'The terminal shows a dialog, a draft or another Conversation.',
    'Deal with that in the terminal first.',
  ),
  DELIVERY_ROLE: defineConflict(
    'A role is sent by Tandem alone, and once.',
    'Mark the terminal ready if it is at its prompt.',
  ),
  DELIVERY_QUEUE_FULL: defineError(429, 'Too many deliveries are waiting.', 'Let them through or withdraw some.'),

  PROJECT_NOT_FOUND: defineError(404, 'There is no such Project.', 'Add it with `tandem DIR`.'),
  PROJECT_IN_USE: defineConflict('The Project still has open Tasks.', 'Use Close all first.'),
  PROJECT_NOT_MOVED: defineConflict(
    "That folder is not where the Project's repository has moved.",
    'Give the new path of the repository itself, or add that folder as a Project of its own.',
  ),
  FOLDER_NOT_FOUND: defineError(404, 'That folder does not exist.', 'Check the path.'),
  NOT_A_REPOSITORY: defineError(
    422,
    'That folder is not in a Git repository.',
    'Run `git init` there, or choose another folder.',
  ),
  GIT_MISSING: defineError(500, 'Git could not be started.', 'Install Git 2.38 or later, then start Tandem again.'),
  GIT_FAILED: defineError(422, 'Git failed.', 'Deal with what Git says, and try again.'),
  DIFF_UNAVAILABLE: defineError(
    404,
    'That round has no diff.',
    "Look at the Task's changes instead: `tandem task diff`.",
  ),
  COMMENT_NOT_FOUND: defineError(404, 'There is no such comment.', 'See the comments with `tandem task comments`.'),
  COMMENTS_CHANGED: defineConflict('The message is no longer the one that you saw.', 'Look at it again, then send it.'),
  COMMENTS_FULL: defineError(413, 'One message holds no more comments.', 'Send the ones that wait, then go on.'),
  NO_WORKTREE: defineConflict('This Task has no worktree.', "Use Git in the Project's folder."),
  WORKTREE_NO_COMMIT: defineConflict(
    'A worktree starts from a commit, and this repository has none.',
    "Make a first commit, or start the Task in the Project's folder.",
  ),
  WORKTREE_REMOVED: defineConflict("This Task's worktree was removed.", 'Start a new Task to go on.'),
  WORKTREE_IN_USE: defineConflict('A Task is still open in this worktree.', 'Close it first.'),
  WORKTREE_NOT_EMPTY: defineConflict('Removing the worktree would lose files.', 'Save them, or add --force.'),
  WORKTREE_CHANGED: defineConflict(
    'The worktree has changed since you saw what would be lost.',
    'Look at the list again, then remove it.',
  ),
  WRONG_BRANCH: defineConflict('Another branch is checked out.', 'Switch back to the branch, then try again.'),
  BRANCH_MISSING: defineConflict("The Task's branch was deleted.", 'Create it again, then try again.'),
  BRANCH_INVALID: defineError(400, 'That is not a valid branch name.', 'Choose another name.'),
  BRANCH_EXISTS: defineConflict('A branch already has that name.', 'Choose another name.'),
  BASE_NOT_FOUND: defineError(404, 'That base does not exist.', 'Choose another with --base.'),
  BASE_REQUIRED: defineConflict('This Task did not start from a branch.', 'Choose a base with --base.'),
  NO_REMOTE: defineConflict('This repository has no remote.', 'Add one with `git remote add`, or merge locally.'),
  REMOTE_NOT_FOUND: defineError(404, 'That remote does not exist.', 'Choose another.'),
  NOTHING_TO_PUSH: defineConflict(
    'There are no changes for a pull request.',
    'To include files that were left out, add --all.',
  ),
  FILES_CHANGED: defineConflict('The uncommitted files have changed since you saw them.', 'Look at the list again.'),
  EARLIER_EDITS: defineConflict(
    'The Task changed files that already had uncommitted edits.',
    'Nothing was pushed. To publish those edits too, run `tandem task pr` in a terminal or add --all. --exclude leaves a file out.',
  ),
  EXCLUDED_FILES_STAGED: defineConflict(
    'A Git hook added files that were to be left out.',
    'The commit was taken back, and nothing was pushed. Move those files away, or skip the hooks.',
  ),
  PUSH_DIVERGED: defineConflict(
    'The branch on the remote has commits that this one lacks.',
    "Nothing was changed, and Tandem never forces a push. Run `git pull` in the Task's folder, then try again.",
  ),
  PUSH_FAILED: defineError(
    422,
    'The push failed.',
    'Make sure that `git push` works there without a prompt, then try again.',
  ),
  GH_FAILED: defineError(422, 'GitHub CLI failed.', 'Deal with what it says, and try again.'),
  PULL_REQUEST_CLOSED: defineConflict(
    'The pull request was closed without being merged.',
    'Nothing was pushed. Reopen it on GitHub, or try again to create a new one.',
  ),
  NOTHING_TO_COMMIT: defineConflict('The worktree has no uncommitted changes.', 'Merge its commits, if it has any.'),
  NOTHING_TO_MERGE: defineConflict('The base already has every commit of this branch.', 'Commit something first.'),
  UNCOMMITTED_WORK: defineConflict(
    'There are uncommitted changes.',
    'Nothing was changed. Commit or move them, then merge.',
  ),
  MERGE_CONFLICT: defineConflict(
    'The merge would conflict.',
    'Nothing was changed. Resolve the conflicts in the worktree first: `tandem task update --resolve` asks the pair.',
  ),
  UPDATE_CONFLICT: defineConflict(
    'The base conflicts with this branch.',
    'Nothing was changed. Ask the pair to resolve it: add --resolve.',
  ),
  MERGE_IN_PROGRESS: defineConflict(
    'A merge is in progress in the worktree.',
    'Resolve its conflicts and commit, or run `git merge --abort` there.',
  ),
  CONFLICTS_UNRESOLVED: defineConflict(
    'The worktree has unresolved conflicts.',
    'Remove the conflict markers. To keep a file that has none as it is, run `git add` on it.',
  ),
  HOOKS_CHANGED: defineConflict(
    'Git hooks changed since the Task started.',
    'Nothing was changed. Read them, then add --trust-hooks to run them, or --no-verify to skip them.',
  ),
  IGNORED_FILES_ADDED: defineConflict(
    'Files that Git ignored would be added, and they may hold secrets.',
    'Nothing was changed. Keep them out of the branch, or add --include-ignored.',
  ),
  GITLINK_DANGLING: defineConflict(
    'The branch has a gitlink to a commit that exists only in the worktree.',
    "Nothing was changed. Push the submodule's commit, or remove the gitlink with `git rm --cached` and commit.",
  ),
  EXECUTOR_BUSY: defineConflict(
    'The executor is still working on its round, so files may be half written.',
    'Wait for its report, or cancel the round and interrupt the executor.',
  ),
  DIRECTORY_BUSY: defineConflict(
    "Another Task's round is open in the directory, and the changed files would count as its work.",
    'Try again when that round has ended.',
  ),
  GIT_ACTION_RUNNING: defineConflict(
    'A Git action of this Task, such as Commit or Merge, is still running.',
    'Wait until it ends, then try again.',
  ),
  ROUND_UNDONE: defineConflict('That round is already undone.', 'Redo it, or name another round.'),
  NOTHING_TO_UNDO: defineConflict('The working tree has no change of that round.', 'Name another round.'),
  NOTHING_TO_REDO: defineConflict('There is no undone round to redo.', 'Look at the rounds.'),
  UNDO_CONFLICT: defineConflict(
    "Later edits collide with the round's changes.",
    'Nothing was changed. Undo the later rounds first, or take those edits back.',
  ),
  CONTENT_NOT_KEPT: defineConflict(
    'Tandem does not have the exact content of the files to restore.',
    'Nothing was changed. Reverse the round by hand, from its diff or with Git, or in a new round.',
  ),
  CHECK_RUNNING: defineConflict(
    "The round's end is still being captured, or its check is running.",
    'Wait until that ends, then try again.',
  ),
  CONCURRENT_EDIT: defineConflict('The files changed meanwhile.', 'Nothing was changed. Look again, then try again.'),
  FILES_NOT_WRITTEN: defineConflict(
    'A file could not be written.',
    "Nothing was changed. Check the directory's permissions and the free disk space.",
  ),
  SETUP_RUNNING: defineConflict(
    "The worktree's setup command is still running, and may be writing files.",
    'Wait until it ends. A waiting instruction is sent then.',
  ),
  WORKTREE_PRESENT: defineConflict('This Task still has its worktree.', 'Remove the worktree first.'),

  LOG_ENTRY_NOT_FOUND: defineError(404, "The Task's log no longer holds that entry.", 'Choose another.'),
  LOG_INVALID: defineError(422, "That is not a Task's exported log.", 'Make one with `tandem task export`.'),

  TOO_LARGE: defineError(413, 'That is too large.', 'Shorten it, or put the text in a file and name the file.'),
  INVALID_INPUT: defineError(400, 'The request is not valid.', 'Correct it and try again.'),
  NOT_FOUND: defineError(404, 'There is nothing at this address.', 'See /api/openapi.json for the operations.'),
  UNAUTHORIZED: defineError(401, 'The token or link is missing, wrong or used up.', 'Run `tandem` for a new link.'),
  FOREIGN_ORIGIN: defineError(
    403,
    'The request names a host or an origin that is not this Tandem.',
    'Open the link that `tandem` prints, or add the origin to `origins` in config.json.',
  ),
  STORAGE_FAILED: defineError(
    507,
    "The database can't be written, so nothing was changed.",
    'Free some disk space and try again.',
  ),
  DATABASE_TOO_NEW: defineError(
    500,
    'The database was written by a newer Tandem, and was left untouched.',
    'Update Tandem.',
  ),
  DATABASE_DAMAGED: defineError(
    500,
    "The database can't be read.",
    'Restore it from a backup, or move it away and start new Tasks on your Conversations.',
  ),
  DATA_FOLDER_UNUSABLE: defineError(
    500,
    "The data folder can't be used.",
    'Correct its permissions, or set TANDEM_HOME to another folder.',
  ),
  HOST_INCOMPATIBLE: defineError(
    503,
    'The running terminals belong to another version of Tandem.',
    'When the agents can be interrupted, run `tandem stop --all`, then `tandem`, and Reopen the Tasks.',
  ),
  HOST_UNRESPONSIVE: defineError(
    503,
    'The Session Host, which holds the terminals, does not answer.',
    'If its process (host.js) is suspended, resume it with `kill -CONT PID`. Otherwise end it, which ends the agents, and Reopen the Tasks.',
  ),
  NOTIFY_FAILED: defineError(409, 'notifyCommand failed.', 'Correct it in Settings, and test it again.'),
  SERVICE_FAILED: defineError(
    500,
    'The service manager reported an error.',
    'Correct that and run the command again, or start the server with `tandem`.',
  ),
  MACHINE_NOT_FOUND: defineError(404, 'No machine has that name.', '`tandem machine list` shows the machines.'),
  MACHINE_UNREACHABLE: defineError(503, 'The machine is unreachable.', 'Try again when it can be reached.'),
  MACHINE_LOGIN_FAILED: defineError(502, 'ssh could not log in to the machine.', 'Tandem answers no prompt of ssh.'),
  MACHINE_NOT_READY: defineError(502, "Tandem can't run on the machine.", 'Then try again.'),
  MACHINE_REPLY_INVALID: defineError(
    502,
    'The machine sent an invalid reply.',
    'See server.log in its data folder, and remove the machine if you do not trust it.',
  ),
  MACHINE_OUTCOME_UNKNOWN: defineError(
    502,
    'The action was sent to the machine, and its outcome is unknown.',
    'It is not sent again. See whether it took effect before you repeat it.',
  ),
  PORT_IN_USE: defineError(500, 'The port is in use.', 'Choose another with --port, or a free one with --port 0.'),
  SERVER_DOWN: { ...defineError(503, 'No Tandem server is running.', 'Start it with `tandem`.'), forAgent: STOP_HINT },
  SERVER_SILENT: defineError(
    503,
    'A Tandem server is running, and does not answer.',
    'Resume it with `fg` if it is suspended, or end it; the agents go on.',
  ),
  WAIT_TIMEOUT: defineError(
    408,
    'The Task did not get there in time.',
    'See what it waits for with `tandem task why`.',
  ),
  INTERNAL: defineError(
    500,
    'Tandem met an error that it did not expect.',
    'See server.log in the data folder, and report it.',
  ),
} satisfies Record<string, ErrorDefinition>;

export type ErrorCode = keyof typeof errorCatalog;
