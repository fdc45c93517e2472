/** Formats Tasks and Timeline events as human-readable text. */
import { getPlannerValues, interpolatePlanner } from '#protocol/planner';
import type { Subtask, Task, TimelineEvent } from '#protocol/task';
import { formatLocation } from './machine-option.ts';
import { formatElapsedTime, sanitizeText, applyStyle, printResult, formatTable } from './output.ts';
import { formatOutcome, formatPhase, formatPhaseWithDetail, formatUnreachable } from './phase-text.ts';
import { listShellRows } from './shell-text.ts';
import { formatWorktreeWarnings } from './worktree-warnings.ts';

const stateColors = {
  READY: 'green',
  STARTING: 'cyan',
  AWAITING_INPUT: 'yellow',
  PARTIAL: 'yellow',
  FAILED: 'red',
  CLOSING: 'dim',
  CLOSED: 'dim',
  ARCHIVED: 'dim',
} as const;

const formatState = ({ state, unreachable }: Task) =>
  unreachable ? applyStyle('yellow', 'UNREACHABLE') : applyStyle(stateColors[state], state);

const formatRound = ({ round }: Task) =>
  round
    ? `${round.id} ${round.status}${round.interrupted ? ' (interrupted)' : round.awaitsApproval ? ' (awaits approval)' : ''}`
    : '';

const unsavedReasons: Record<NonNullable<Task['conversation']['because']>, string> = {
  noEvidence: '{{planner}} has named no Conversation that has a record',
  missing: '{{planner}} has no record of it',
  unreadable: "{{planner}}'s record is in a form that Tandem can't read",
  ambiguous: "{{planner}}'s records of it disagree",
  notPrimary: 'it belongs to a subagent or a side chat',
  wrongProject: 'it belongs to another folder',
  taken: 'another Task holds it',
  valid: 'another Task holds it',
};

function formatConversation({ conversation, planner }: Task): string {
  const { state, id, other, because, otherDirectory, otherTaskId } = conversation;
  const details = [otherDirectory, otherTaskId && `Task ${otherTaskId}`].filter(Boolean).join(', ');
  const location = details && ` (${details})`;
  if (state === 'conflict') return `${id}, but ${getPlannerValues(planner).planner} switched to ${other}${location}`;
  return {
    identifying: 'Identifying conversation',
    unavailable: `None saved: ${interpolatePlanner(unsavedReasons[because ?? 'noEvidence'], planner)}${location}`,
    reserved: `${id} (reserved)`,
    bound: `${id} (saved)`,
  }[state];
}

export const formatBlocker = ({ reason, detail, since, next }: Task['why']): string =>
  sanitizeText(`${reason}${detail ? ` ${detail}` : ''} (for ${formatElapsedTime(since)})\n${next}`);

const formatSubtask = ({ id, status, title, executor, round, needsUser }: Subtask) =>
  [
    id,
    needsUser ? applyStyle('yellow', `${status}, needs you`) : status,
    sanitizeText(title),
    sanitizeText(executor),
    round,
  ].join(' · ');

function formatTask(task: Task): string {
  const slots = Object.entries(task.slots).map(([name, { label, model, effort, state, activity, pid }]) => [
    name,
    [sanitizeText([label, model, effort].filter(Boolean).join(' ')), state, activity, pid && `pid ${pid}`]
      .filter(Boolean)
      .join(' · '),
  ]);
  const blockedDeliveries = task.deliveries.filter(({ waitsFor }) => waitsFor);
  const rows = [
    ['state', `${formatState(task)}${task.paused ? ' · paused' : ''}`],
    ['phase', formatPhaseWithDetail(task)],
    ['folder', sanitizeText(formatLocation(task.machine, task.cwd))],
    ...(task.port
      ? [['port', `${task.port}${task.forwardedPort ? ` (127.0.0.1:${task.forwardedPort} here)` : ''}`]]
      : []),
    ...(task.merged ? [['merged', sanitizeText(`into ${task.merged.base}`)]] : []),
    ...(task.pullRequest
      ? [
          [
            'pull request',
            sanitizeText(`${task.pullRequest.url ?? task.pullRequest.branch} (${task.pullRequest.state})`),
          ],
        ]
      : []),
    ...(task.mode === 'default' ? [['conversation', sanitizeText(formatConversation(task))]] : []),
    ...slots,
    ...listShellRows(task),
    ...(task.round ? [['round', `${formatRound(task)} · Revision ${task.revision}`]] : []),
    ...(task.parentId ? [['parent', task.parentId]] : []),
    ...task.subtasks.map((subtask) => [subtask.name, formatSubtask(subtask)]),
    ...(task.approveRounds ? [['approve-rounds', 'on']] : []),
    ...(task.round?.question ? [['question', sanitizeText(task.round.question.trim())]] : []),
    ...blockedDeliveries.map(({ id, kind, slot, state }) => [
      `delivery ${id}`,
      `${kind} to ${slot} · ${state}${kind === 'instruction' && state === 'queued' ? ' · withdrawing it cancels the round' : ''}`,
    ]),
  ];
  const lines = [
    `${applyStyle('bold', sanitizeText(task.title))}  ${task.id}`,
    formatTable(rows.map(([name = '', value = '']) => [`  ${applyStyle('dim', name)}`, value])),
  ];
  const paragraphs = [
    lines.join('\n'),
    formatWorktreeWarnings(task),
    formatOutcome(task),
    formatUnreachable(task) || (task.why.code !== 'ready' && formatBlocker(task.why)),
  ];
  return paragraphs.filter(Boolean).join('\n\n');
}

export const printTask = (task: Task): void => printResult(task, () => formatTask(task));

export function printTasks(tasks: Task[], emptyMessage: string): void {
  const header = ['ID', 'STATE', 'PHASE', 'ROUND', 'AGE', 'TITLE'].map((name) => applyStyle('dim', name));
  const rows = tasks.map((task) => [
    task.id,
    `${formatState(task)}${task.needsUser ? applyStyle('yellow', ' !') : ''}`,
    formatPhase(task),
    formatRound(task),
    formatElapsedTime(task.createdAt),
    `${task.machine ? applyStyle('dim', `${task.machine}: `) : ''}${sanitizeText(task.title)}`,
  ]);
  printResult(tasks, () => (tasks.length > 0 ? formatTable([header, ...rows]) : emptyMessage));
}

export function formatTimelineEvent(event: TimelineEvent): string {
  const { type, round, status, slot, agent, exit, conversation, otherConversation, check, refusal } = event;
  const kind = type === 'round' ? undefined : type.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const exitStatus = exit && (exit.signal ?? (exit.code === null ? undefined : `code ${exit.code}`));
  const description = [
    kind,
    event.action,
    event.subtask,
    round,
    status,
    slot,
    agent,
    exitStatus,
    conversation,
    otherConversation,
    check,
    refusal,
    event.withdrawn && '(text withdrawn)',
  ]
    .filter(Boolean)
    .join(' ');
  const header = `${applyStyle('dim', new Date(event.at).toLocaleString('sv'))}  ${event.by.padEnd(8)}  ${applyStyle('bold', sanitizeText(description))}`;
  return event.text ? `${header}\n${sanitizeText(event.text.trimEnd()).replace(/^/gm, '    ')}` : header;
}
