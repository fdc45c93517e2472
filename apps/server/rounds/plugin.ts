import type { TimelineRepository } from '../database/timeline-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Submission } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { resolveRoundOwner } from '../runtime/subtask-rounds.ts';
import type { UsageRepository } from '../usage/repository.ts';
import type { TaskViews } from '../views/task-views.ts';
import { createEventSubmitters } from '../views/event-submitters.ts';
import { createCaptureEffects, type CaptureEffectDependencies } from './effects.ts';
import type { RoundService } from './service.ts';
import { createAcceptSubmission, createRejectSubmission } from './approval.ts';
import { createAnswerSubmission } from './questions.ts';
import { trySubmitToParent } from './subtask-commands.ts';
import { submitUserVerdict, type VerdictRequest } from './user-verdict.ts';

interface Dependencies extends CaptureEffectDependencies {
  runtime: Runtime;
  timeline: TimelineRepository;
  rounds: RoundService;
  usageRepository: UsageRepository;
  views: TaskViews;
}

/** A Task's rounds: their captures, their artifacts and the user's verdicts. */
export function createRoundsPlugin({
  runtime,
  timeline,
  rounds,
  usageRepository,
  views,
  ...effectDependencies
}: Dependencies) {
  const { submitEvent } = createEventSubmitters(runtime, views);

  /** Runs `action` in the Task that has `roundId`, and returns the Task `id` once the two agree. */
  async function actOnRound(id: string, roundId: string, action: (ownerId: string, round: string) => Promise<unknown>) {
    const task = runtime.resolve(id);
    const { owner, round } = resolveRoundOwner(runtime, task, roundId.toLowerCase());
    await action(owner.id, round);
    if (owner.metadata.parent) await runtime.waitForMessages(owner.metadata.parent.id, owner.id);
    return views.get(runtime.get(task.id));
  }

  async function submitVerdict(id: string, request: VerdictRequest, summary: string) {
    const task = runtime.resolve(id);
    if (await trySubmitToParent({ runtime, views }, task, request, summary)) return views.get(runtime.get(task.id));
    return actOnRound(id, request.round, (ownerId, round) =>
      submitUserVerdict({ runtime, timeline }, ownerId, { ...request, round }, summary),
    );
  }

  const submitOnRound = (id: string, roundId: string, createSubmission: (round: string) => Submission) =>
    actOnRound(id, roundId, (ownerId, round) => runtime.executeCommand(ownerId, createSubmission(round)));

  return definePlugin({
    routes: {
      roundList({ id, ...page }) {
        const taskId = runtime.resolve(id).id;
        const { items, next } = timeline.listRounds(taskId, page);
        return {
          items: items.map((round) => ({ ...round, usage: usageRepository.getRoundUsage(taskId, round.id) })),
          next,
        };
      },
      roundReview: ({ id, round, verdict, summary, revision }) =>
        submitVerdict(id, { type: 'review', round, verdict, revision }, summary),
      roundCancel: ({ id, round, summary, revision }) =>
        submitVerdict(id, { type: 'cancel', round, revision }, summary),
      roundAnswer: ({ id, round: roundId, ...answer }) =>
        submitOnRound(id, roundId, (round) => createAnswerSubmission(timeline, round, answer)),
      roundAccept: ({ id, round: roundId, instruction }) =>
        submitOnRound(id, roundId, (round) => createAcceptSubmission(timeline, round, instruction)),
      roundReject: ({ id, round: roundId, note }) =>
        submitOnRound(id, roundId, (round) => createRejectSubmission(round, note)),
      workspaceTaskSetApproval: ({ id, enabled }) => submitEvent(id, { type: 'setApproval', enabled }),
      roundEvidence({ id, round: roundId }) {
        const { owner, round } = resolveRoundOwner(runtime, runtime.resolve(id), roundId);
        return rounds.getArtifacts(owner, rounds.resolve(owner, round).id);
      },
      workspaceTaskMarkdown({ id }) {
        const task = runtime.resolve(id);
        return { text: rounds.formatMarkdown(task, views.get(task).subtasks) };
      },
    },
    effects: createCaptureEffects(effectDependencies),
  });
}
