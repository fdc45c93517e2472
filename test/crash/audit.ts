/** Finds violations after a chaos run, from the clients' operation log and the agents' journal. */
import type { TimelineEvent } from '#protocol/task';
import type { ScriptedAgents } from '../support/scripted.ts';
import { isAlive } from './alive.ts';
import type { OperationLog } from './clients.ts';

export const listDuplicates = (items: string[]) => items.filter((item, index) => items.indexOf(item) !== index);

function* findLostActions(operationLog: OperationLog, timelines: Record<string, TimelineEvent[]>) {
  for (const { task, marker, queued } of operationLog.texts) {
    const events = timelines[task];
    // A queued report that repeats an earlier one succeeds, and changes nothing.
    const isRepeat =
      queued?.status &&
      events.some(({ round, status }) => round === queued.round && status === queued.status?.toUpperCase());
    if (!isRepeat && !events.some(({ text }) => text === marker))
      yield `${marker} was acknowledged, and is not in the Timeline of ${task}.`;
  }

  for (const [task, events] of Object.entries(timelines)) {
    const originals = events.filter(({ type }) => !['messageWithdrawn', 'messageResent', 'finished'].includes(type));
    for (const text of listDuplicates(originals.flatMap(({ text }) => text?.match(/^mark-\d+/) ?? [])))
      yield `${text} is in the Timeline twice.`;
    const revisions = events.flatMap(({ revision }) => revision ?? []);
    if (revisions.some((revision, index) => revision !== index + 1))
      yield `The Revisions of ${task} run ${revisions.join()}.`;
  }

  // A commit that was lost would let a later one take the same version.
  const statesByVersion = new Map<string, string>();
  for (const { id, version, state, revision, title, paused, slots } of operationLog.views) {
    const serializedState = JSON.stringify([
      state,
      revision,
      title,
      paused,
      Object.values(slots).map(({ generation }) => generation),
    ]);
    const key = `${id} at version ${version}`;
    if ((statesByVersion.get(key) ?? serializedState) !== serializedState)
      yield `${key} was first ${statesByVersion.get(key)}, then ${serializedState}.`;
    statesByVersion.set(key, serializedState);
  }
}

function* findDuplicateDeliveries(operationLog: OperationLog, scripted: ScriptedAgents) {
  const received = [...scripted.listEntries('prompt'), ...scripted.listEntries('role')];
  const listMatches = (pattern: RegExp, scope: 'task' | 'session') =>
    received.flatMap((entry) => (entry.text.match(pattern) ?? []).map((match) => `${entry[scope]} "${match}"`));

  const receivedKeys = [
    // A user's answer whose arrival is uncertain also goes to the planner.
    ...received.flatMap(({ task, slot, text }) =>
      (text.match(/mark-\d+\./g) ?? []).map((mark) => `${task} ${slot} "${mark}"`),
    ),
    ...listMatches(/\[Tandem\] Round round-\d+/g, 'task'),
    ...listMatches(/\[Tandem\] You are the \w+/g, 'session'),
    ...listMatches(/\[Tandem\] The executor .*?round-\d+/g, 'task'),
  ];
  for (const duplicate of listDuplicates(receivedKeys)) yield `${duplicate} was received twice.`;

  for (const { id, round } of operationLog.views) {
    if (round?.delivery === 'submitted' && !receivedKeys.includes(`${id} "[Tandem] Round ${round.id}"`)) {
      yield `${round.id} of ${id} was shown as submitted, and no executor received it.`;
    }
  }
}

const listReturnedTexts = ({ returnedNotices }: OperationLog, task: string) =>
  returnedNotices.flatMap((notice) => (notice.task === task ? notice.text : []));

/**
 * A continuation's text names no round. It is about the round that was current at some time between the planner's
 * failed turn and its receipt.
 */
function hasContinuation(scripted: ScriptedAgents, task: string, events: TimelineEvent[], round: string) {
  const starts = events.filter(({ status }) => status === 'SENT');
  const index = starts.findIndex((event) => event.round === round);
  const [startedAt, endedAt] = [starts[index]?.at ?? Infinity, starts[index + 1]?.at ?? Infinity];
  const failures = events.filter(
    ({ type, slot }) => slot === 'planner' && ['turnFailed', 'limitReached'].includes(type),
  );
  return scripted.listEntries('prompt', { task, slot: 'planner' }).some(({ text, at: receivedAt }) => {
    const failedAt = failures.findLast(({ at }) => at <= receivedAt)?.at ?? Infinity;
    return text.includes('Your last turn ended with an error') && startedAt <= receivedAt && failedAt < endedAt;
  });
}

/** No notice reached a Session both by a call and as a prompt, and each one that was shown as submitted reached it. */
function* findNoticeViolations(
  operationLog: OperationLog,
  scripted: ScriptedAgents,
  timelines: Record<string, TimelineEvent[]>,
) {
  const received = [...operationLog.returnedNotices, ...scripted.listEntries('prompt', { slot: 'planner' })];
  const keys = received.flatMap(({ session, text }) =>
    (text.match(/mark-\d+\.|\[Tandem\] The executor (reported|ended) .*?round-\d+/g) ?? []).map(
      (match) => `${session} "${match}"`,
    ),
  );
  for (const duplicate of listDuplicates(keys)) yield `${duplicate} was heard twice.`;

  for (const { id, deliveries } of operationLog.views) {
    for (const { kind, slot, state, round } of deliveries) {
      if (kind !== 'notice' || slot !== 'planner' || state !== 'submitted' || !round) continue;
      const isNamed = received.some(({ task, text }) => task === id && new RegExp(`${round}\\b`).test(text));
      if (!isNamed && !hasContinuation(scripted, id, timelines[id], round))
        yield `A notice on ${round} of ${id} was shown as submitted, and no planner heard it.`;
    }
  }
}

/** Every acknowledged message or note was received by a planner, or was offered to the user again. */
function* findLostMessages(operationLog: OperationLog, scripted: ScriptedAgents) {
  for (const { task, marker } of operationLog.messages) {
    const wasReceived = [
      ...scripted.listPrompts({ task, slot: 'planner' }),
      ...listReturnedTexts(operationLog, task),
    ].some((text) => text.includes(marker));
    if (!wasReceived && !operationLog.offered.some((text) => text.includes(marker)))
      yield `${marker} of ${task} was neither received by a planner nor offered again.`;
  }
}

/** Every acknowledged answer of the user was received by an agent, or was offered to the user again. */
function* findLostAnswers(operationLog: OperationLog, scripted: ScriptedAgents) {
  for (const { task, marker } of operationLog.answers) {
    if (
      ![...scripted.listPrompts({ task }), ...listReturnedTexts(operationLog, task), ...operationLog.offered].some(
        (text) => text.includes(marker),
      )
    )
      yield `The answer ${marker} of ${task} was neither received nor offered again.`;
  }
}

/** No executor received the planner's text of an instruction that needed approval and was not accepted as it was. */
function* findUnapprovedInstructions(scripted: ScriptedAgents, timelines: Record<string, TimelineEvent[]>) {
  for (const [task, events] of Object.entries(timelines)) {
    const prompts = scripted.listPrompts({ task, slot: 'executor' });
    for (const { round, text = '' } of events.filter(({ status }) => status === 'SENT')) {
      const types = events.filter((event) => event.round === round).map(({ type }) => type);
      const isUnapproved = types.includes('approvalRequested') && !types.includes('instructionAccepted');
      if (isUnapproved && prompts.some((prompt) => prompt.includes(text)))
        yield `${text} of ${task} was not accepted, and an executor received it.`;
    }
  }
}

/** A failed turn is continued once at most, and a call of `finish` is recorded once. */
function* findRepeatedRecoveries(scripted: ScriptedAgents, timelines: Record<string, TimelineEvent[]>) {
  for (const [task, events] of Object.entries(timelines)) {
    const failureCount = events.filter(({ type }) => type === 'turnFailed' || type === 'limitReached').length;
    const continuationCount = scripted
      .listPrompts({ task })
      .filter((text) => text.includes('Your last turn ended')).length;
    if (continuationCount > failureCount)
      yield `${task} had ${failureCount} failed turns, and ${continuationCount} continuations.`;
    for (const text of listDuplicates(events.flatMap(({ type, text }) => (type === 'finished' ? text : []))))
      yield `${task} was finished twice with ${text}.`;
  }
}

function* findSessionViolations(operationLog: OperationLog, scripted: ScriptedAgents) {
  const journal = scripted.journal();
  const launches = scripted.listEntries('launch');
  for (const session of listDuplicates(launches.map(({ session }) => session))) yield `${session} was launched twice.`;

  // The agents linger after they are asked to end, and write their exit last, so any overlap shows in the journal.
  const newest = new Map<string, number>();
  for (const { task, slot, generation, session, type } of journal) {
    const current = Math.max(generation, newest.get(`${task} ${slot}`) ?? 0);
    newest.set(`${task} ${slot}`, current);
    if (generation < current) yield `${session} was still alive (${type}) beside generation ${current}.`;
  }

  for (const { task, slot, generation, session, resume, pid } of launches) {
    const boundView = operationLog.views.find(
      (view) => view.id === task && view.conversation.id && view.slots.planner.generation < generation,
    );
    if (slot === 'planner' && boundView && resume !== boundView.conversation.id)
      yield `${session} resumed ${resume}, not ${boundView.conversation.id}.`;
    if (resume && scripted.listEntries('role', { session }).length > 0) yield `${session} was resumed with a role.`;
    if (isAlive({ pid, session })) yield `${session} (pid ${pid}) is still running after Close.`;
  }
}

export const findViolations = (
  operationLog: OperationLog,
  scripted: ScriptedAgents,
  timelines: Record<string, TimelineEvent[]>,
) => [
  ...new Set([
    ...operationLog.faults,
    ...findLostActions(operationLog, timelines),
    ...findLostMessages(operationLog, scripted),
    ...findLostAnswers(operationLog, scripted),
    ...findUnapprovedInstructions(scripted, timelines),
    ...findDuplicateDeliveries(operationLog, scripted),
    ...findRepeatedRecoveries(scripted, timelines),
    ...findNoticeViolations(operationLog, scripted, timelines),
    ...findSessionViolations(operationLog, scripted),
  ]),
];
