/**
 * All that Tandem itself says to an agent. Each text starts with the same mark, which tells the model who is speaking,
 * and keeps a CLI from taking the first character for a command.
 */
import type { CheckOutcome, Language, Notice } from '#machines/vocabulary';
import { english } from './en.ts';
import { chinese } from './zh-CN.ts';

export type ToolAccess = 'mcp' | 'shell';

/** A notice is typed into the terminal, or returned by a waiting call. */
export type NoticeChannel = 'typed' | 'returned';

/** The notice `subtasks` is in `subtasks.ts`. */
type RoundNotice = Exclude<Notice, 'subtasks'>;

const evidenceNotices = ['done', 'failed', 'interrupted', 'question', 'verdictReminder'] as const satisfies Notice[];
type EvidenceNotice = (typeof evidenceNotices)[number];

/** True if a waiting call returns the first page of `changes` after `notice`. */
export const carriesEvidence = (notice: Notice): notice is EvidenceNotice =>
  evidenceNotices.some((name) => name === notice);

export interface PromptTemplates {
  /** The standing rules. The MCP server restates them, so that they survive compaction and resume. */
  planner: string;
  executor(access: ToolAccess): string;
  /** What follows the rules in a role prompt, which is a turn of its own. */
  acknowledge: string;
  /** Replaces `acknowledge` where the role follows a message. */
  afterRole: string;
  instruction(round: string, text: string, access: ToolAccess): string;
  notices: Record<RoundNotice, (round: string, access: ToolAccess) => string>;
  /** Replace `notices` where the evidence follows. */
  returnedNotices: Record<EvidenceNotice, (round: string) => string>;
  /** Follows the `interrupted` notice if a fallback has replaced the executor. */
  fallback: string;
  checks: Record<CheckOutcome, string>;
}

const templates: Record<Language, PromptTemplates> = { en: english, 'zh-CN': chinese };

const addPrefix = (text: string) => `[Tandem] ${text}`;

export const getRoleRules = (language: Language, slot: 'planner' | 'executor', access: ToolAccess): string =>
  slot === 'planner' ? templates[language].planner : templates[language].executor(access);

export const describeCheck = (language: Language, check: CheckOutcome): string => templates[language].checks[check];

const joinParagraphs = (...paragraphs: (string | undefined)[]) => paragraphs.filter(Boolean).join('\n\n');

/** `context` is the result of `formatPlannerContext`. */
export const buildRolePrompt = (
  language: Language,
  slot: 'planner' | 'executor',
  access: ToolAccess,
  context?: string,
): string => addPrefix(joinParagraphs(getRoleRules(language, slot, access), context, templates[language].acknowledge));

/** Replaces `buildRolePrompt` for a planner whose rules are in its system prompt. */
export const buildContextPrompt = (language: Language, context?: string): string =>
  addPrefix(joinParagraphs(context, templates[language].acknowledge));

/** Restores the role of an executor that has lost it, without a turn of its own. */
export const prependRole = (language: Language, access: ToolAccess, prompt: string): string =>
  `${addPrefix(getRoleRules(language, 'executor', access))}\n\n${prompt}`;

/** The role follows `prompt`, because a CLI names a Conversation after the start of its first prompt. */
export function appendPlannerBriefing(
  language: Language,
  prompt: string,
  { includesRole, context }: { includesRole: boolean; context?: string },
): string {
  const { planner, afterRole } = templates[language];
  const briefing = includesRole ? joinParagraphs(planner, context, afterRole) : context;
  return joinParagraphs(prompt, briefing && addPrefix(briefing));
}

/** It names the round and how to report, so that an executor that has lost its role can still answer. */
export const buildInstructionPrompt = (language: Language, round: string, text: string, access: ToolAccess): string =>
  addPrefix(`Round ${round}\n${templates[language].instruction(round, text, access)}`);

/** The first sentence of the executor's rules, in each language. */
const listExecutorOpenings = () =>
  Object.values(templates).map((each) => each.executor('mcp').split(/[.。]/, 1).join(''));

/** Whether `text` is a round or an executor's role. No planner's Conversation starts with either. */
export const isExecutorPrompt = (text: string): boolean =>
  text.startsWith(addPrefix('Round ')) ||
  listExecutorOpenings().some((opening) => text.startsWith(opening) || text.startsWith(addPrefix(opening)));

/** Only Tandem's own words and ids. What an agent wrote comes through the tools. */
export function buildNoticePrompt(
  language: Language,
  about: {
    notice: RoundNotice;
    round: string;
    check: CheckOutcome | null;
    isFallback?: boolean;
    channel?: NoticeChannel;
  },
  access: ToolAccess,
): string {
  const { notices, returnedNotices, checks, fallback } = templates[language];
  const { notice, round, channel } = about;
  const text =
    channel === 'returned' && carriesEvidence(notice) ? returnedNotices[notice](round) : notices[notice](round, access);
  const check = notice === 'done' && about.check ? ` ${checks[about.check]}` : '';
  const cause = notice === 'interrupted' && about.isFallback ? ` ${fallback}` : '';
  return addPrefix(text + check + cause);
}
