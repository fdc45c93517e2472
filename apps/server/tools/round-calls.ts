/** The calls that change the caller's own Task: its round, or its result. */
import type { Caller } from '#machines/events';
import { isUserNote, type DerivedDelivery } from '#machines/selectors/derived-state';
import type { ToolInput } from '#protocol/tools';
import type { StoredTask } from '../database/task-repository.ts';
import { createText } from '../database/text-repository.ts';
import type { TimelineRepository } from '../database/timeline-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import { createAskEvent, describeUnsentAnswer } from '../rounds/questions.ts';
import { createTextSubmission, type Submission } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SettingsService } from '../settings/service.ts';
import { formatCommandResult, getStepAfterAnswer, getStepAfterDispatch, stepsAfterVerdict } from './command-result.ts';
import { getFinishResult } from './finish.ts';
import { submitReviewWithNext } from './review-with-next.ts';

export interface RoundCallDependencies {
  runtime: Runtime;
  timeline: TimelineRepository;
  projects: ProjectService;
  settings: SettingsService;
}

/** The planner can act on a text before its delivery is committed as submitted, so some calls wait while this holds. */
export const isTyping = ({ derived }: StoredTask, predicate: (delivery: DerivedDelivery) => boolean): boolean =>
  derived.deliveries.some((delivery) => delivery.state === 'typing' && predicate(delivery));

export function createRoundCalls(dependencies: RoundCallDependencies, id: string, caller: Caller) {
  const { runtime, timeline, projects, settings } = dependencies;

  const executeCommand = async (submission: Submission, getNextStep: (task: StoredTask) => string) =>
    formatCommandResult(await runtime.executeCommand(id, submission), caller.slot, getNextStep);

  async function prepareDispatch(instruction: string) {
    const { roundLimit } = settings.readOrLast();
    const { projectId } = await runtime.waitUntil(id, (task) => !isTyping(task, isUserNote));
    const projectRequiresApproval = projects.get(projectId).approveRounds;
    const text = createText(instruction);
    return { event: { type: 'dispatch', caller, text: text.id, roundLimit, projectRequiresApproval } as const, text };
  }

  return {
    dispatch: async (instruction: string) => executeCommand(await prepareDispatch(instruction), getStepAfterDispatch),

    async review({ summary, next, ...fields }: Omit<ToolInput<'review'>, 'wait'>) {
      const text = createText(summary);
      const review = { event: { type: 'review', caller, ...fields, text: text.id } as const, text };
      if (next === undefined) return executeCommand(review, () => stepsAfterVerdict[fields.verdict]);
      const change = await submitReviewWithNext(runtime, id, { review, dispatch: await prepareDispatch(next) });
      return formatCommandResult(change, caller.slot, getStepAfterDispatch);
    },

    cancel: ({ summary, ...fields }: ToolInput<'cancel'>) =>
      executeCommand(
        createTextSubmission(summary, (text) => ({ type: 'cancel', caller, ...fields, text })),
        () => 'An executor that has begun it goes on until the user interrupts it.',
      ),

    async finish({ title, summary, round }: ToolInput<'finish'>) {
      const { projectId } = await runtime.waitUntil(id, (task) => !isTyping(task, ({ kind }) => kind === 'message'));
      const hasCheck = projects.get(projectId).check !== null;
      const { task } = await runtime.executeCommand(id, {
        ...createTextSubmission(summary, (text) => ({ type: 'finish', caller, text, round, hasCheck })),
        metadata: { resultTitle: title },
      });
      return getFinishResult(task);
    },

    report: ({ summary, ...fields }: ToolInput<'report'>) =>
      executeCommand(
        createTextSubmission(summary, (text) => ({ type: 'report', caller, ...fields, text, queued: false })),
        () => (fields.status === 'working' ? 'Go on, and report when you have finished.' : 'End your turn now.'),
      ),

    async ask({ round, question }: ToolInput<'ask'>) {
      const text = createText(question);
      const event = () => createAskEvent(timeline, id, { caller, round, text: text.id, queued: false }, question);
      const result = await executeCommand({ event, text }, () => '');
      return {
        ...result,
        text: `${result.text} End your turn now, without a report. The answer arrives as a message.`,
      };
    },

    /** `unsent` says why the answer was not sent, if it was not. */
    async answer({ text: content, round, question }: ToolInput<'answer'>) {
      const { roundLimit } = settings.readOrLast();
      const result = await executeCommand(
        createTextSubmission(content, (text) => ({ type: 'answer', caller, round, question, text, roundLimit })),
        getStepAfterAnswer,
      );
      return { result, unsent: describeUnsentAnswer(timeline.getRound(id, round), content, question) };
    },
  };
}
