/** A chart as the build emits it: the machine's definition and its layout coordinates. */
import type { ErrorCode } from '#machines/error-catalog';
import type { ChartName } from '#machines/engine/system';

interface State {
  /** Such as `lifecycle.open.ready`. The chart itself has the empty path. */
  path: string;
  description: string;
  entry: string[];
}

export interface Transition {
  /** The transition id that the log uses. */
  id: string;
  source: string;
  event: string;
  /** The event name and the guard name, one per line. */
  trigger: string[];
  guard?: string;
  target?: string;
  actions: string[];
  /** Set for a precondition: the error code that rejects the event, or `repeat` if the event succeeds as a no-op. */
  rule?: ErrorCode | 'repeat';
}

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** One line of text, and the ids of the transitions that it represents. */
export interface Caption {
  text: string;
  transitions: string[];
}

export interface StateBox extends Box {
  path: string;
  /** The horizontal offset of the heading, to avoid arrows that cross it. */
  indent: number;
  isCompound: boolean;
  isInitial: boolean;
  /** Incoming transitions that are listed inside the state, because their arrows would obscure the main path. */
  entrances: Caption[];
}

export interface Arrow {
  points: Point[];
  label: Box;
  captions: Caption[];
}

/** A parallel region, or the whole of a chart that has none. Each has its own coordinates. */
export interface Region extends Size {
  path: string;
  /** Parents come before their children. */
  states: StateBox[];
  arrows: Arrow[];
}

export interface Chart {
  name: ChartName;
  states: State[];
  transitions: Transition[];
  regions: Region[];
}

/** Captions are set in a monospaced font, so that the build knows their size without a browser. */
export const metrics = { letterWidth: 6.65, lineHeight: 14, titleHeight: 28, inset: 10 };

export const getStateName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
export const isWithin = (path: string, ancestor: string): boolean => ancestor === '' || path.startsWith(`${ancestor}.`);

/**
 * A chart's preconditions, grouped by event and source state. `state` is undefined for those that apply in every state.
 */
export function listPreconditions({ transitions }: Chart): { event: string; state?: string; rules: Transition[] }[] {
  const rules = transitions.filter(({ rule }) => rule);
  const listRuleGroup = (transition: Transition) =>
    rules.filter(({ event, source }) => event === transition.event && source === transition.source);

  return rules
    .filter((rule) => listRuleGroup(rule)[0] === rule)
    .map((first) => ({
      event: first.event,
      state: ['', 'preconditions'].includes(first.source) ? undefined : first.source,
      rules: listRuleGroup(first),
    }));
}
