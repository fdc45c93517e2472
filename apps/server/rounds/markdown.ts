/** Formats a Task's rounds as Markdown, for a pull request description. */
import type { RoundStatus, SubtaskStatus } from '#machines/vocabulary';
import type { Round } from '#protocol/task';
import type { Outline, RoundRecord } from './repository.ts';
import { describeLaterStart, describeRun } from './changes-page.ts';
import { listUserInputNotes } from './exchange-text.ts';
import { formatInlineCode } from '#shared/prompts/markdown-code';
import { toBlockquote, escapeMarkdown } from '../text/markdown.ts';

interface RoundEntry {
  round: Round;
  record: RoundRecord;
}

const statusLabels: Record<RoundStatus, string> = {
  SENT: 'sent',
  WORKING: 'in progress',
  DONE: 'done, not reviewed',
  REVIEWING: 'in review',
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes requested',
  FAILED: 'failed',
  CANCELLED: 'cancelled',
};

const formatQuotedSection = (heading: string, text?: string | null) =>
  text?.trim() ? [`**${heading}**`, toBlockquote(text)] : [];

function listPaths({ paths, changes }: Outline): string[] {
  return paths.map((path, index) => {
    const { status, oldPath } = changes?.[index] ?? {};
    if (oldPath) return `${formatInlineCode(path)} (renamed from ${formatInlineCode(oldPath)})`;
    return status === 'deleted' ? `${formatInlineCode(path)} (deleted)` : formatInlineCode(path);
  });
}

function formatOutline(heading: string, outline?: Outline): string[] {
  if (!outline) return [];
  if (outline.total === 0) return [`**${heading}:** nothing`];
  const omittedCount = outline.total - outline.paths.length;
  const items = [...listPaths(outline), ...(omittedCount > 0 ? [`and ${omittedCount} more`] : [])];
  return [`**${heading}:** ${outline.size}`, items.map((item) => `- ${item}`).join('\n')];
}

function getInstructionHeading({ approval, originalInstruction }: Round): string {
  if (approval === 'withheld') return 'Instruction, not sent';
  return originalInstruction === null ? 'Instruction' : 'Instruction, edited by the user';
}

/** `rounds` is sorted oldest first. */
interface SubtaskEntry {
  name: string;
  title: string;
  status: SubtaskStatus;
  rounds: RoundEntry[];
}

function formatRound({ round, record }: RoundEntry, headingMarker = '##'): string[] {
  return [
    `${headingMarker} ${round.id.replace('round-', 'Round ')}: ${statusLabels[round.status]}${round.interrupted ? ' (interrupted)' : ''}${round.undone ? ' (undone)' : ''}`,
    ...formatQuotedSection(getInstructionHeading(round), round.instruction),
    ...round.questions.flatMap(({ text, answers }) => [
      ...formatQuotedSection('Question', text),
      ...answers.flatMap((answer) =>
        answer.withdrawn
          ? []
          : formatQuotedSection(answer.by === 'user' ? 'Answer, by the user' : 'Answer', answer.text),
      ),
    ]),
    ...listUserInputNotes(round),
    ...formatQuotedSection('Report', round.report?.summary),
    ...formatOutline('Changed', record.outline),
    ...(record.laterOutline?.total
      ? formatOutline(`Edited after ${describeLaterStart(round)}`, record.laterOutline)
      : []),
    record.check ? `**Check:** ${describeRun(record.check)}` : '',
    ...formatQuotedSection(round.verdict?.by === 'user' ? 'Verdict, by the user' : 'Verdict', round.verdict?.summary),
  ];
}

/** `rounds` must be sorted oldest first. `hasEarlier` is true if older rounds were omitted. */
export function formatRoundsAsMarkdown(
  title: string,
  rounds: RoundEntry[],
  hasEarlier: boolean,
  subtasks: SubtaskEntry[],
): string {
  const paragraphs = [
    `# ${escapeMarkdown(title)}`,
    rounds.length + subtasks.length === 0 && 'No rounds yet.',
    hasEarlier && `These are the latest ${rounds.length} rounds.`,
    ...rounds.flatMap((entry) => formatRound(entry)),
    ...subtasks.flatMap((subtask) => [
      `## ${subtask.name.replace('subtask-', 'Subtask ')}, ${subtask.status}: ${escapeMarkdown(subtask.title)}`,
      ...subtask.rounds.flatMap((entry) => formatRound(entry, '###')),
    ]),
  ];
  return `${paragraphs.filter(Boolean).join('\n\n')}\n`;
}
