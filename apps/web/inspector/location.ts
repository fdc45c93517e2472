import type { ActorId } from '#machines/outputs';

export type Detail = 'log' | 'state' | 'context' | 'rules';

/** What the inspector shows. */
export interface InspectorLocation {
  view: 'why' | 'charts' | 'actions';
  /** The child Task that `actor` and `sequence` belong to. Undefined for the inspected Task itself. */
  childId?: string;
  actor: ActorId;
  /** The selected log entry. Undefined for the live state. */
  sequence?: number;
  detail: Detail;
  /** The state selected in the chart. If undefined, the active states are described. */
  state?: string;
  /** The precondition to highlight in the table. */
  rule?: { event: string; guard: string };
}

export type Navigate = (changes: Partial<InspectorLocation>) => void;

export const initialLocation: InspectorLocation = { view: 'why', actor: 'task', detail: 'log' };

/**
 * Changing `actor` resets `state` and `rule`, which are specific to one chart, and changing `childId` also resets
 * `sequence`. Setting `view` leaves a child, since the other views are about the inspected Task.
 */
export function updateLocation(current: InspectorLocation, changes: Partial<InspectorLocation>): InspectorLocation {
  const { childId } = { ...current, ...(changes.view && { childId: undefined }), ...changes };
  const isOtherTask = childId !== current.childId;
  const isOtherActor = isOtherTask || (changes.actor ?? current.actor) !== current.actor;
  return {
    ...current,
    ...(isOtherTask && { childId, actor: 'task', sequence: undefined }),
    ...(isOtherActor && { state: undefined, rule: undefined }),
    ...changes,
  };
}
