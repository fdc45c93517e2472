/** The planner's calls that open subtasks, or that name a subtask's round. */
import { randomBytes } from 'node:crypto';
import type { Caller, TaskEvent } from '#machines/events';
import { hasUnreadNote, type DerivedSubtask } from '#machines/selectors/derived-state';
import { getSubtaskStatus, hasBusySubtask, hasSubtaskEnded } from '#machines/selectors/subtasks';
import { selectAgentName } from '#machines/selectors/task-state';
import type { ToolResult } from '#protocol/agent-call';
import type { ToolInput } from '#protocol/tools';
import type { StoredTask } from '../database/task-repository.ts';
import { createText, type Text, type TextRepository } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import { describeUnsentAnswer } from '../rounds/questions.ts';
import { submitSubtaskCommand, type SubtaskSubmission } from '../rounds/subtask-commands.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { requireSubtask, type SubtaskRound } from '../runtime/subtask-rounds.ts';
import type { Launcher } from '../sessions/launcher.ts';
import type { SettingsService } from '../settings/service.ts';
import { PAUSED_STEP, UNREAD_NOTE_STEP } from './command-result.ts';
import { describeSubtask, describeSubtaskProgress } from './subtask-text.ts';

export interface SubtaskCallDependencies {
  runtime: Runtime;
  texts: TextRepository;
  timeline: TimelineRepository;
  projects: ProjectService;
  settings: SettingsService;
  launcher: Launcher;
}

function getNextStep({ derived }: StoredTask): string {
  if (hasUnreadNote(derived)) return UNREAD_NOTE_STEP;
  if (derived.paused) return PAUSED_STEP;
  const wakeUp = hasBusySubtask(derived) && 'When you have nothing else to decide, end your turn: Tandem wakes you.';
  return [describeSubtaskProgress(derived), wakeUp].filter(Boolean).join(' ');
}

const toSubtaskData = (subtask: DerivedSubtask) => ({
  id: subtask.childId,
  name: subtask.name,
  round: subtask.round,
  status: getSubtaskStatus(subtask),
});

export function createSubtaskCalls(dependencies: SubtaskCallDependencies, parentId: string, caller: Caller) {
  const { runtime, texts, timeline, projects, settings, launcher } = dependencies;

  const getRoundSettings = () => ({
    roundLimit: settings.readOrLast().roundLimit,
    projectRequiresApproval: projects.get(runtime.get(parentId).projectId).approveRounds,
  });

  const createSubmission = <Event extends TaskEvent>(event: Event, eventTexts: (Text | undefined)[]) => ({
    event,
    onAccepted() {
      for (const text of eventTexts) if (text) texts.add(parentId, text);
    },
  });

  async function executeCommand(submission: SubtaskSubmission): Promise<ToolResult> {
    const { task, isRepeated } = await submitSubtaskCommand(runtime, parentId, submission);
    const subtask = requireSubtask(task, submission.event.subtask);
    const sentences = [
      isRepeated && 'That was already recorded, and nothing changed.',
      describeSubtask(subtask),
      getNextStep(task),
    ];
    const data = { round: subtask.round, status: subtask.child?.status, subtask: toSubtaskData(subtask) };
    return { text: sentences.filter(Boolean).join(' '), data: { ...data, repeated: isRepeated } };
  }

  return {
    /** Resolves once the subtasks that have a free slot have their worktrees, so that later edits are not in them. */
    async delegate({ subtasks: requests }: ToolInput<'delegate'>): Promise<ToolResult> {
      const parent = runtime.get(parentId);
      const subtasks = requests.map(({ title, instruction, executor }) => ({
        childId: randomBytes(6).toString('hex'),
        title: createText(title),
        instruction: createText(instruction),
        agent: settings.getAgent(executor ?? selectAgentName(parent.system, 'executor')).name,
      }));
      for (const agent of new Set(subtasks.map((subtask) => subtask.agent)))
        await launcher.resolveProgram(parent, 'executor', agent);

      const event: TaskEvent = {
        type: 'delegate',
        caller,
        subtasks: subtasks.map(({ childId, title, instruction, agent }) => ({
          childId,
          title: title.id,
          text: instruction.id,
          agent,
        })),
        parallelLimit: settings.readOrLast().parallelLimit,
        ...getRoundSettings(),
      };
      const eventTexts = subtasks.flatMap(({ title, instruction }) => [title, instruction]);
      await runtime.executeCommand(parentId, createSubmission(event, eventTexts));

      const listCreated = ({ derived }: StoredTask) =>
        derived.subtasks.filter(({ childId }) => subtasks.some((subtask) => subtask.childId === childId));
      const task = await runtime.waitUntil(parentId, (current) =>
        listCreated(current).every(({ state }) => state !== 'starting'),
      );
      const created = listCreated(task);
      const failureHint = created.some(hasSubtaskEnded) && '`changes` has the cause for a cancelled one.';
      return {
        text: [...created.map(describeSubtask), failureHint, getNextStep(task)].filter(Boolean).join('\n'),
        data: { round: created[0]?.round, subtasks: created.map(toSubtaskData) },
      };
    },

    review({ subtask, round }: SubtaskRound, { verdict, summary, next, revision }: ToolInput<'review'>) {
      const text = createText(summary);
      const nextText = next === undefined ? undefined : createText(next);
      const fields = { caller, subtask: subtask.name, round, verdict, revision, ...getRoundSettings() };
      return executeCommand(
        createSubmission({ type: 'reviewSubtask', ...fields, text: text.id, next: nextText?.id }, [text, nextText]),
      );
    },

    cancel({ subtask, round }: SubtaskRound, summary: string) {
      const text = createText(summary);
      return executeCommand({
        event: { type: 'cancelSubtask', caller, subtask: subtask.name, round, text: text.id },
        text,
      });
    },

    /** `unsent` says why the answer was not sent, if it was not. */
    async answer({ subtask, round }: SubtaskRound, { text: content, question }: ToolInput<'answer'>) {
      const text = createText(content);
      const { roundLimit } = getRoundSettings();
      const result = await executeCommand({
        event: { type: 'answerSubtask', caller, subtask: subtask.name, round, question, text: text.id, roundLimit },
        text,
      });
      const childRound = timeline.getRound(subtask.childId, round);
      return {
        result,
        unsent: describeUnsentAnswer(childRound && { ...childRound, id: subtask.round }, content, question),
      };
    },
  };
}
