/** Applies one event to a Task. The server, replay and the model-based tests all run this same function. */
import type { StateValue } from 'xstate';
import type { ActorMessage, TaskEvent, WithDerivedState } from '../events.ts';
import { hasShellEnded, listSessionDeliveries, isOutstanding, type DerivedState } from '../selectors/derived-state.ts';
import { selectDerivedState, type UnchangedParts } from '../selectors/task-state.ts';
import type { ActorId, Effect, TimelineEntry, Output } from '../outputs.ts';
import type { ErrorCode } from '../error-catalog.ts';
import { getTransitionId } from './configuration.ts';
import type { PreconditionMeta } from './preconditions.ts';
import { applyEvent, getInitialTransition, type TransitionResult } from './snapshot.ts';
import { charts as productCharts, getSingletonActor, type ChartName, type Charts, type System } from './system.ts';
import { findEnabledPrecondition } from './regions.ts';
import { hasEnabledTransition } from './transitions.ts';
import { selectChildSummary } from '../selectors/child-summary.ts';
import type { TaskInput } from '../task/setup.ts';
import { slotNames, slotsByMode } from '../vocabulary.ts';

/** How many ended deliveries keep their actor, so that the user can resend them. Older ones remain in the Timeline. */
const MAX_ENDED_DELIVERIES = 8;

/** A step stabilizes in a few passes. Reaching this limit means that the transitions of two charts form a cycle. */
const MAX_STABILIZATION_PASSES = 50;

/** One actor takes a transition in each pass, and every subtask can take a few in one step. */
const PASSES_PER_SUBTASK = 8;

/** The actors that exist for a Task's lifetime, in the order in which they are sent `stabilize`. */
const permanentActorIds: ActorId[] = [
  ...slotNames.toSorted().map((slot): ActorId => `slot:${slot}`),
  'conversation',
  'task',
  'round',
];

export interface PreconditionResult {
  /** Absent for an ignored event, which succeeds and changes nothing. */
  refusal?: ErrorCode;
  guard: string;
  actor: ActorId;
  transition: string;
}

/** The transitions that one actor took for one event or message. A new actor has no `from`. */
export interface TransitionRecord {
  actor: ActorId;
  event: string;
  from?: StateValue;
  to: StateValue;
  transitions: string[];
}

export interface StepResult {
  system: System;
  effects: Effect[];
  timelineEntries: TimelineEntry[];
  reactions: TransitionRecord[];
  ruling?: PreconditionResult;
}

/** The recipients of `event`, in order: the singleton actors, then those that the event names. */
function getRecipients(event: TaskEvent): ActorId[] {
  const recipients: ActorId[] = ['task', 'conversation', 'round'];
  if ('slot' in event) recipients.push(`slot:${event.slot}`);
  if ('session' in event) recipients.push(`session:${event.session}`);
  if ('delivery' in event) recipients.push(`delivery:${event.delivery}`);
  if ('subtask' in event) recipients.push(`subtask:${event.subtask}`);
  return recipients;
}

/** The first enabled precondition for `event`, if any. It has no side effects, so it also serves permission queries. */
export function checkPreconditions(
  system: System,
  event: TaskEvent,
  derived = selectDerivedState(system),
  charts = productCharts,
): PreconditionResult | undefined {
  const machineEvent = { ...event, derived };
  for (const actorId of getRecipients(event)) {
    const actor = system.actors[actorId];
    const transition = actor && findEnabledPrecondition(charts[actor.chart], actor, machineEvent);
    if (!transition) continue;
    const { precondition } = transition.meta as PreconditionMeta;
    return {
      ...(precondition !== 'ignore' && { refusal: precondition.reject }),
      guard: transition.guard as string,
      actor: actorId,
      transition: getTransitionId(transition),
    };
  }
  return undefined;
}

/** The derived state of each system that `step` returned, which the next step starts from. */
const derivedStates = new WeakMap<System, DerivedState>();

/** Ids are never reused, so a spread would create a V8 hidden class for each copy. An object without a prototype has none. */
function copyActors({ actors }: System): System['actors'] {
  const copy = Object.create(null) as System['actors'];
  for (const actorId in actors) copy[actorId as ActorId] = actors[actorId as ActorId];
  return copy;
}

class Macrostep {
  readonly outcome: StepResult;
  readonly #at: number;
  readonly #charts: Charts;
  readonly #mailbox: Extract<Output, { type: 'sendToActor' }>[] = [];
  readonly #replacedSessionIds: string[] = [];
  #derived: DerivedState | undefined;
  /** The parts of the last derived state whose actors have not changed since. */
  #unchanged: UnchangedParts = {};

  constructor(system: System, at: number, charts: Charts) {
    this.outcome = {
      system: { actors: copyActors(system), timers: system.timers },
      effects: [],
      timelineEntries: [],
      reactions: [],
    };
    this.#at = at;
    this.#charts = charts;
    this.#derived = derivedStates.get(system);
  }

  get derived(): DerivedState {
    return (this.#derived ??= selectDerivedState(this.outcome.system, this.#unchanged));
  }

  create(actorId: ActorId, chart: keyof Charts, input: unknown): void {
    const transitionResult = getInitialTransition(this.#charts[chart], input, this.#at);
    this.outcome.reactions.push({ actor: actorId, event: 'create', to: transitionResult.actor.value, transitions: [] });
    this.#storeResult(actorId, transitionResult);
  }

  /** Returns whether the actor took a transition. */
  send(actorId: ActorId, event: TaskEvent | ActorMessage | { type: string }, derived = this.derived): boolean {
    return this.#apply(actorId, { ...event, derived, at: this.#at });
  }

  #apply(actorId: ActorId, event: WithDerivedState<{ type: string }>): boolean {
    const actor = this.outcome.system.actors[actorId];
    if (!actor) return false;
    const chart = this.#charts[actor.chart];
    if (!hasEnabledTransition(chart, actor, event, 'transitions')) return false;
    const transitionResult = applyEvent(chart, actor, event, this.#at);
    if (transitionResult.transitions.length === 0) return false;

    this.outcome.reactions.push({
      actor: actorId,
      event: event.type,
      from: actor.value,
      to: transitionResult.actor.value,
      transitions: transitionResult.transitions,
    });
    this.#storeResult(actorId, transitionResult);
    return true;
  }

  /** Delivers the queued messages and sends `stabilize` to each actor, until no actor takes a transition. */
  stabilize(): void {
    const maxPasses = MAX_STABILIZATION_PASSES + PASSES_PER_SUBTASK * this.derived.subtasks.length;
    for (let pass = 0; pass < maxPasses; pass++) {
      for (let envelope; (envelope = this.#mailbox.shift());) this.send(envelope.to, envelope.message);
      const event = { type: 'stabilize', derived: this.derived, at: this.#at };
      if (!this.#getStabilizationOrder().some((actorId) => this.#apply(actorId, event))) return;
    }
    throw new Error(`The charts did not stabilize: ${JSON.stringify(this.outcome.reactions.slice(-4))}`);
  }

  /** Removes replaced Sessions, released shells that have ended, and ended deliveries beyond `MAX_ENDED_DELIVERIES`. */
  prune(): void {
    const { system } = this.outcome;

    for (const session of this.#replacedSessionIds) delete system.actors[`session:${session}`];

    const { derived } = this;
    for (const shell of derived.shells) {
      if (!hasShellEnded(shell) || getSingletonActor(system, 'task').context.shells.includes(shell.session)) continue;
      delete system.actors[`session:${shell.session}`];
      this.#invalidateDerivedState('session');
    }

    const ended = derived.deliveries.filter((delivery) => !isOutstanding(delivery));
    for (const delivery of ended.slice(0, -MAX_ENDED_DELIVERIES)) {
      const isCurrentRole =
        delivery.kind === 'role' && listSessionDeliveries(derived, delivery.slot).includes(delivery);
      if (isCurrentRole || delivery === derived.round?.instruction) continue;
      delete system.actors[`delivery:${delivery.id}`];
      this.#invalidateDerivedState('delivery');
    }
  }

  #getStabilizationOrder(): ActorId[] {
    const deliveries = this.derived.deliveries.filter(
      ({ state, isOffered }) => isOffered || (state !== 'submitted' && state !== 'withdrawn'),
    );
    // Subtasks are first, so that a notice and a waiting call see their outcomes.
    const subtaskIds = this.derived.subtasks.map(({ name }): ActorId => `subtask:${name}`);
    return [...subtaskIds, ...permanentActorIds, ...deliveries.map(({ id }): ActorId => `delivery:${id}`)];
  }

  #invalidateDerivedState(changedChart: ChartName): void {
    const { slots, shells, deliveries, subtasks } = this.#derived ?? this.#unchanged;
    this.#derived = undefined;
    this.#unchanged = {
      slots: changedChart === 'slot' || changedChart === 'session' ? undefined : slots,
      shells: changedChart === 'session' ? undefined : shells,
      deliveries: changedChart === 'delivery' ? undefined : deliveries,
      subtasks: changedChart === 'subtask' ? undefined : subtasks,
    };
  }

  #storeResult(actorId: ActorId, { actor, outputs, timers }: TransitionResult): void {
    const { system, effects, timelineEntries } = this.outcome;
    const previous = system.actors[actorId];
    const replacedSession =
      previous?.chart === 'slot' &&
      actor.chart === 'slot' &&
      previous.context.session !== actor.context.session &&
      previous.context.session;
    if (replacedSession) this.#replacedSessionIds.push(replacedSession);
    system.actors[actorId] = actor;
    this.#invalidateDerivedState(actor.chart);

    for (const { name, delay } of timers) {
      system.timers = system.timers.filter((timer) => timer.actor !== actorId || timer.name !== name);
      if (delay !== undefined) system.timers.push({ actor: actorId, name, due: this.#at + delay });
    }
    for (const output of outputs) {
      if (output.type === 'sendToActor') this.#mailbox.push(output);
      if (output.type === 'requestEffect') effects.push(output.effect);
      if (output.type === 'emitTimelineEvent') timelineEntries.push(output.entry);
      if (output.type === 'createSession') this.create(`session:${output.intent.session}`, 'session', output.intent);
      if (output.type === 'createDelivery') this.create(`delivery:${output.order.id}`, 'delivery', output.order);
      if (output.type === 'createSubtask') this.create(`subtask:${output.input.name}`, 'subtask', output.input);
    }
  }
}

/** The actors of a Task that is not created yet: its first event is `create`. */
export function createSystem(task: TaskInput & { agents: readonly string[] }, at: number): System {
  const macrostep = new Macrostep({ actors: {}, timers: [] }, at, productCharts);
  macrostep.create('task', 'task', { id: task.id, mode: task.mode, parent: task.parent });
  macrostep.create('conversation', 'conversation', undefined);
  macrostep.create('round', 'round', undefined);
  slotsByMode[task.mode].forEach((slot, index) => {
    macrostep.create(`slot:${slot}`, 'slot', { task: task.id, slot, agent: task.agents[index] });
  });
  return macrostep.outcome.system;
}

/** `at` is the time of the event. An unchanged actor keeps its object identity, so `===` shows what to store. */
export function step(system: System, event: TaskEvent, at: number, charts = productCharts): StepResult {
  const macrostep = new Macrostep(system, at, charts);
  // Every recipient gets the state derived before the event.
  const { derived } = macrostep;
  const preconditionResult = checkPreconditions(system, event, derived, charts);

  if (preconditionResult?.refusal) {
    macrostep.send('task', {
      type: 'rejected',
      code: preconditionResult.refusal,
      attempt: event,
    } satisfies ActorMessage);
  } else if (preconditionResult) {
    macrostep.send('task', { type: 'repeated', attempt: event } satisfies ActorMessage);
  } else if (event.type === 'deadline') {
    const timer = system.timers.find(({ actor, name }) => actor === event.actor && name === event.timer);
    // Deletes a timer for which its chart has no transition.
    if (timer && !macrostep.send(timer.actor, { type: timer.name }))
      macrostep.outcome.system.timers = system.timers.filter((other) => other !== timer);
  } else {
    for (const actorId of getRecipients(event)) macrostep.send(actorId, event, derived);
  }

  if (macrostep.outcome.reactions.length > 0) {
    macrostep.stabilize();
    macrostep.prune();
    if (derived.isSubtask)
      macrostep.send('task', {
        type: 'summarize',
        summary: selectChildSummary(macrostep.outcome.system, macrostep.derived),
      });
  }
  const { outcome } = macrostep;
  derivedStates.set(outcome.system, macrostep.derived);
  if (preconditionResult) outcome.ruling = preconditionResult;
  return outcome;
}
