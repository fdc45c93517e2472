/** Handles an agent's tool call: authenticates it, routes it to the Task's own round or a subtask's, and waits if it asks to. */
import { isUserNote, listDeliveriesInPrompt } from '#machines/selectors/derived-state';
import { getPermission } from '#machines/selectors/permissions';
import { listOpenSubtasks } from '#machines/selectors/subtasks';
import type { AgentResponse, ToolResult } from '#protocol/agent-call';
import { AppError } from '#protocol/errors';
import { type AgentCall } from '#protocol/tools';
import type { ConversationVerifier } from '../conversations/verifier.ts';
import type { StoredTask } from '../database/task-repository.ts';
import type { SectionDependencies } from '../diffs/sections.ts';
import { findSubtaskRound, requireChild } from '../runtime/subtask-rounds.ts';
import { type Secrets } from '../secrets.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import { DEFAULT_PAGE_BYTES } from '../text/pages.ts';
import { getChangesResult, type ChangesDependencies } from './changes.ts';
import { getPartialChangesResult } from './partial-changes.ts';
import { authenticateCaller, parseToolInput } from './request.ts';
import { createRoundCalls, isTyping, type RoundCallDependencies } from './round-calls.ts';
import type { CallConnection } from './socket-server.ts';
import type { Spool } from './spool.ts';
import { getStatusResult, type StatusDependencies } from './status.ts';
import { createSubtaskCalls, type SubtaskCallDependencies } from './subtask-calls.ts';
import { getSubtaskChangesResult } from './subtask-evidence.ts';
import { getUndoResult, type UndoDependencies } from './undo.ts';
import type { WaitingCalls } from './waiting-calls.ts';

export interface ToolDependencies
  extends
    StatusDependencies,
    ChangesDependencies,
    SectionDependencies,
    UndoDependencies,
    RoundCallDependencies,
    SubtaskCallDependencies {
  secrets: Secrets;
  supervisor: Supervisor;
  verifier: ConversationVerifier;
  spool: Spool;
  waitingCalls: WaitingCalls;
}

export async function callTool(
  dependencies: ToolDependencies,
  call: AgentCall,
  connection: CallConnection,
): Promise<AgentResponse> {
  const { runtime, secrets, supervisor, verifier, spool } = dependencies;
  const credentials = authenticateCaller(secrets, call);
  const profile = supervisor.getProfile(credentials.session);
  const sessionDirectory = supervisor.getSessionDirectory(credentials.session);
  const thread =
    (await profile.adapter?.conversation?.identifyCaller(call, sessionDirectory, profile.home)) ?? call.thread;
  const caller = { ...credentials, thread };
  const pageBytes = profile.adapter?.toolPageBytes ?? DEFAULT_PAGE_BYTES;
  const { task: id } = call.claims;

  const waitIfRequested = (shouldWait: boolean, result: ToolResult) =>
    shouldWait ? dependencies.waitingCalls.wait(id, caller.session, result, connection) : result;

  const roundCalls = createRoundCalls(dependencies, id, caller);
  const subtaskCalls = createSubtaskCalls(dependencies, id, caller);
  /** A subtask's executor has no subtasks, so its calls never find one. */
  const findSubtask = (round: string | undefined) => findSubtaskRound(runtime.get(id), round);

  function getAuthorizedTask(): StoredTask {
    const task = runtime.get(id);
    const permission = getPermission(task.system, { type: 'read', caller }, task.derived);
    if (!permission.allowed) throw new AppError(permission.code);
    return task;
  }

  if (caller.thread)
    await verifier.verifyOnce({ task: id, session: caller.session, profile, candidate: caller.thread });
  spool.drain();
  if (listDeliveriesInPrompt(runtime.get(id).derived, caller.slot).length > 0)
    await runtime.recordEvent(id, { event: { type: 'session.toolCalled', session: caller.session } });

  switch (call.tool) {
    case 'dispatch': {
      const { instruction, wait } = parseToolInput('dispatch', call);
      // The first request can arrive before the executor is ready. The startup deadline bounds this wait.
      if (wait) await runtime.waitUntil(id, ({ derived }) => derived.state !== 'STARTING');
      return waitIfRequested(wait, await roundCalls.dispatch(instruction));
    }
    case 'delegate': {
      const input = parseToolInput('delegate', call);
      await runtime.waitUntil(
        id,
        (task) => !isTyping(task, isUserNote) && task.derived.slots.planner.state !== 'STARTING',
      );
      return waitIfRequested(input.wait, await subtaskCalls.delegate(input));
    }
    case 'review': {
      const input = parseToolInput('review', call);
      const { wait, ...review } = input;
      const subtaskRound = findSubtask(input.round);
      if (subtaskRound) {
        await runtime.waitUntil(id, (task) => !isTyping(task, isUserNote));
        return waitIfRequested(wait, await subtaskCalls.review(subtaskRound, input));
      }
      const result = await roundCalls.review(review);
      const hasPendingWork = review.next !== undefined || listOpenSubtasks(runtime.get(id).derived).length > 0;
      return waitIfRequested(wait && hasPendingWork, result);
    }
    case 'cancel': {
      const input = parseToolInput('cancel', call);
      const subtaskRound = findSubtask(input.round);
      return subtaskRound ? subtaskCalls.cancel(subtaskRound, input.summary) : roundCalls.cancel(input);
    }
    case 'finish': {
      const input = parseToolInput('finish', call);
      // An open subtask makes the chart refuse the call, and an ended one needs no approval.
      return roundCalls.finish({ ...input, round: findSubtask(input.round) ? undefined : input.round });
    }
    case 'report':
      return roundCalls.report(parseToolInput('report', call));
    case 'ask':
      return roundCalls.ask(parseToolInput('ask', call));
    case 'answer': {
      const input = parseToolInput('answer', call);
      const subtaskRound = findSubtask(input.round);
      const { result, unsent } = await (subtaskRound
        ? subtaskCalls.answer(subtaskRound, input)
        : roundCalls.answer(input));
      // The planner must learn at once that its answer was not sent.
      return unsent ? { ...result, text: unsent } : waitIfRequested(input.wait, result);
    }
    case 'undo':
      return getUndoResult(dependencies, getAuthorizedTask(), parseToolInput('undo', call).round, caller);
    case 'status':
      // An empty submission waits for the spooled reports that were just queued.
      await runtime.executeCommand(id, {});
      return getStatusResult(dependencies, getAuthorizedTask(), caller.slot, {
        page: parseToolInput('status', call).page,
        pageBytes,
      });
    case 'changes': {
      const task = getAuthorizedTask();
      const input = parseToolInput('changes', call);
      const { round = task.derived.round?.id ?? '', page, path, scope } = input;
      const subtaskRound = findSubtask(round);
      if (subtaskRound && path === undefined && scope === 'round')
        return getSubtaskChangesResult(dependencies, task, subtaskRound, { page, pageBytes });
      if (subtaskRound) {
        const child = requireChild(runtime, subtaskRound.subtask);
        return getPartialChangesResult(dependencies, child, { ...input, round: subtaskRound.round }, pageBytes);
      }
      if (path !== undefined || scope === 'task') return getPartialChangesResult(dependencies, task, input, pageBytes);
      return getChangesResult(dependencies, task, { round, page, pageBytes, slot: caller.slot });
    }
  }
}
