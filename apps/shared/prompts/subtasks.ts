/** The prompts about subtasks. They hold only Tandem's own words and ids. */
import type { OutcomeKind } from '#machines/subtask/setup';
import type { Language } from '#machines/vocabulary';
import { formatInlineCode } from './markdown-code.ts';

export interface SubtaskNotice {
  /** `check` is the sentence on the Project's check, if one ran. */
  outcomes: { round: string; kind: OutcomeKind; check?: string }[];
  /** The rounds that have an earlier outcome, and still await the planner. */
  awaitingRounds: string[];
  /** The number of the other open subtasks, by whether they have started. */
  busyCount: number;
  queuedCount: number;
}

interface SubtaskTemplates {
  outcomes: Record<OutcomeKind, (round: string) => string>;
  /** Where the planner finds the evidence. */
  evidence: Record<'typed' | 'returned', string>;
  awaiting(rounds: string): string;
  others(busyCount: number, queuedCount: number): string;
  decide: string;
  noneOpen: string;
  note(round: string): string;
  worktree: string;
  merged: string;
  conflicts: (files: string) => string;
}

const templates: Record<Language, SubtaskTemplates> = {
  en: {
    outcomes: {
      done: (round) => `${round} is reported as done, and awaits your \`review\`.`,
      failed: (round) =>
        `${round} is reported as failed. Call \`review\` with changes-requested and \`next\`, or \`cancel\` it.`,
      interrupted: (round) =>
        `${round} was interrupted: its executor ended. Call \`review\` with changes-requested and \`next\`, which starts a fresh executor in the same worktree, or \`cancel\` it.`,
      question: (round) =>
        `${round} has a question. Reply with \`answer\`; if only the user can decide, ask them first.`,
      needsInstruction: (round) =>
        `${round} was sent back or withdrawn, and the subtask has no next round. Call \`review\` with changes-requested and \`next\`, or \`cancel\` it.`,
      rejected: (round) =>
        `${round} was rejected by the merge queue, so none of its changes are in your working tree. Call \`review\` with changes-requested and a \`next\` that explains the failure, which its executor has not seen: that round runs on the merged tree. If the cause was not in its work and has passed, approve it again instead. Or \`cancel\` it.`,
      integrated: (round) => `${round} is integrated: its changes are in your working tree.`,
      cancelled: (round) => `${round} was cancelled by the user. Do not delegate it again unless they ask.`,
      notStarted: (round) => `${round} could not run, so the subtask is cancelled.`,
    },
    evidence: { typed: 'Call `changes` with each round for its details.', returned: 'The details are below.' },
    awaiting: (rounds) => `Still awaiting your decision: ${rounds}.`,
    others: (busyCount, queuedCount) => `Other subtasks: ${busyCount} running or being merged, ${queuedCount} queued.`,
    decide: 'Decide on all of them in one step, with `wait` on the last call only.',
    noneOpen: 'No subtask is open. Go on with the next step or, if the request is complete, call `finish`.',
    note: (round) => `The user wrote a note on ${round}. Take it into account in what you do next.`,
    worktree:
      'You are in a Git worktree of your own, and other executors work in theirs at the same time. Edit files only in this worktree, and do not commit: Tandem merges your work.',
    merged: 'Your worktree now has your earlier work merged with the work that others have finished since.',
    conflicts: (files) => `Resolve the conflicts in these files, and leave no conflict marker: ${files}.`,
  },
  'zh-CN': {
    outcomes: {
      done: (round) => `${round} 已报告完成，等待你调用 \`review\`。`,
      failed: (round) =>
        `${round} 已报告失败。请调用 \`review\`，给出 changes-requested 和 \`next\`，或用 \`cancel\` 取消。`,
      interrupted: (round) =>
        `${round} 已中断：执行者已退出。请调用 \`review\`，给出 changes-requested 和 \`next\`，这会在同一工作树中启动新的执行者；或用 \`cancel\` 取消。`,
      question: (round) => `${round} 有一个问题。请用 \`answer\` 回答；只有用户能决定的事，先问用户。`,
      needsInstruction: (round) =>
        `${round} 已被退回或撤回，该子任务还没有下一轮。请调用 \`review\`，给出 changes-requested 和 \`next\`，或用 \`cancel\` 取消。`,
      rejected: (round) =>
        `${round} 被合并队列拒绝，它的改动都没有进入你的工作区。请调用 \`review\`，给出 changes-requested，并在 \`next\` 中写明失败原因（它的执行者没有看到）：该轮将在合并后的代码上进行。如果原因不在它的工作且已消除，改为再次批准。或用 \`cancel\` 取消。`,
      integrated: (round) => `${round} 已集成：它的改动已在你的工作区中。`,
      cancelled: (round) => `${round} 已被用户取消。除非用户要求，不要再次委派。`,
      notStarted: (round) => `${round} 无法运行，该子任务已取消。`,
    },
    evidence: { typed: '请对每一轮调用 `changes` 查看详情。', returned: '详情见下文。' },
    awaiting: (rounds) => `仍在等待你的决定：${rounds}。`,
    others: (busyCount, queuedCount) => `其他子任务：${busyCount} 个运行中或合并中，${queuedCount} 个排队中。`,
    decide: '请在同一步中全部处理，只在最后一个调用上设 `wait`。',
    noneOpen: '没有未结束的子任务。请继续下一步；如果请求已全部完成，调用 `finish`。',
    note: (round) => `用户就 ${round} 写了说明。请在接下来的工作中予以考虑。`,
    worktree:
      '你位于自己专用的 Git 工作树中，其他执行者同时在各自的工作树中工作。只修改此工作树中的文件，不要提交：Tandem 会合并你的工作。',
    merged: '你的工作树现在包含你之前的工作与他人此后完成的工作的合并结果。',
    conflicts: (files) => `请解决这些文件中的冲突，不要留下冲突标记：${files}。`,
  },
};

const finalKinds = new Set<OutcomeKind>(['integrated', 'cancelled', 'notStarted']);

/** False for an outcome that has nothing to add to its sentence in the notice. */
export const hasDetails = (kind: OutcomeKind): boolean =>
  kind !== 'integrated' && kind !== 'cancelled' && kind !== 'needsInstruction';

/** One line for each outcome. `noteRound` is the round of a user's note that follows. */
export function buildSubtaskNotice(
  language: Language,
  { outcomes, awaitingRounds, busyCount, queuedCount }: SubtaskNotice,
  channel: 'typed' | 'returned',
  noteRound?: string,
): string {
  const template = templates[language];
  const decisionCount = outcomes.filter(({ kind }) => !finalKinds.has(kind)).length + awaitingRounds.length;
  const lines = [
    ...outcomes.map(({ round, kind, check }) => [template.outcomes[kind](round), check].filter(Boolean).join(' ')),
    noteRound && template.note(noteRound),
    outcomes.some(({ kind }) => hasDetails(kind)) && template.evidence[channel],
    awaitingRounds.length > 0 && template.awaiting(awaitingRounds.join(', ')),
    busyCount + queuedCount > 0 && template.others(busyCount, queuedCount),
    decisionCount > 1 && template.decide,
    decisionCount + busyCount + queuedCount === 0 && template.noneOpen,
  ];
  return `[Tandem] ${lines.filter(Boolean).join('\n')}`;
}

export const appendWorktreeNote = (language: Language, instructionPrompt: string): string =>
  `${instructionPrompt} ${templates[language].worktree}`;

/** More than an agent can resolve in one round. */
export const MAX_LISTED_CONFLICTS = 100;

/** For the round that follows a rejection. */
export function appendMergeNote(language: Language, instruction: string, conflictingFiles: string[]): string {
  const { merged, conflicts } = templates[language];
  const files = conflictingFiles.slice(0, MAX_LISTED_CONFLICTS).map((path) => formatInlineCode(path));
  return `${instruction}\n\n[Tandem] ${merged}${files.length > 0 ? ` ${conflicts(files.join(', '))}` : ''}`;
}
