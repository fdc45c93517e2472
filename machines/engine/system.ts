/** A Task's actors as plain JSON: the input and output of `step`, which the server stores. */
import type { ContextFrom, StateValue, StateValueFrom } from 'xstate';
import { deliveryMachine } from '../delivery/machine.ts';
import { conversationMachine } from '../conversation/machine.ts';
import { roundMachine } from '../round/machine.ts';
import { sessionMachine } from '../session/machine.ts';
import { slotMachine } from '../slot/machine.ts';
import { subtaskMachine } from '../subtask/machine.ts';
import { taskMachine } from '../task/machine.ts';
import type { ActorId } from '../outputs.ts';

/** In the order of their dependencies: each chart's `stabilize` guards read the states of those before it. */
export const charts = {
  session: sessionMachine,
  slot: slotMachine,
  conversation: conversationMachine,
  subtask: subtaskMachine,
  task: taskMachine,
  round: roundMachine,
  delivery: deliveryMachine,
};

export type Charts = typeof charts;
export type ChartName = keyof Charts;

type PathsIn<Value> = Value extends string
  ? Value
  : { [Key in keyof Value & string]: Key | `${Key}.${PathsIn<NonNullable<Value[Key]>>}` }[keyof Value & string];

/** A state of a chart, such as `lifecycle.open.ready`. */
export type StatePath<Name extends ChartName> = PathsIn<StateValueFrom<Charts[Name]>>;

export interface ActorOf<Name extends ChartName> {
  chart: Name;
  value: StateValue;
  context: ContextFrom<Charts[Name]>;
  /** Each active state, and when it was entered. */
  since: Partial<Record<StatePath<Name>, number>>;
}

export type Actor = { [Name in ChartName]: ActorOf<Name> }[ChartName];

/** A chart's `after`, with its absolute deadline. `name` is the event that XState gave it. */
export interface Timer {
  actor: ActorId;
  name: string;
  due: number;
}

export interface System {
  actors: Partial<Record<ActorId, Actor>>;
  timers: Timer[];
}

type ChartAt<At extends ActorId> = At extends `${infer Name extends ChartName}:${string}` ? Name : At & ChartName;

export const findActor = <At extends ActorId>(system: System, actorId: At) =>
  system.actors[actorId] as ActorOf<ChartAt<At>> | undefined;

/** Gets an actor that every Task has. A Custom Task's conversation and round never leave their initial state. */
export const getSingletonActor = <Name extends 'task' | 'conversation' | 'round'>(system: System, name: Name) =>
  system.actors[name] as ActorOf<Name>;

export const listActors = <Name extends ChartName>(system: System, chart: Name) =>
  Object.values(system.actors).filter((actor) => actor?.chart === chart) as ActorOf<Name>[];

export const isInState = <Name extends ChartName>(actor: ActorOf<Name>, state: StatePath<Name>): boolean =>
  state in actor.since;
