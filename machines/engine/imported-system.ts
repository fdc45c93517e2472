/** Creates the actors of a Task that is imported from another tool. The Task starts closed or archived. */
import type { AnyStateMachine, StateValue } from 'xstate';
import { createActorRecord } from './snapshot.ts';
import { createSystem } from './step.ts';
import { charts, type ActorOf, type System } from './system.ts';
import type { RoundStatus } from '../vocabulary.ts';

export interface ImportedTaskState {
  archived: boolean;
  /** `other` is the Conversation of a latched conflict. */
  conversation: { id: string; isBound: boolean; other: string | null } | null;
  revision: number;
  round: { id: string; status: RoundStatus } | null;
  /** The highest N among its ids of the form `round-N`, so that no later round repeats one. */
  roundCount: number;
}

const roundStates: Record<RoundStatus, StateValue> = {
  SENT: { open: { withExecutor: 'sent' } },
  WORKING: { open: { withExecutor: 'working' } },
  DONE: { open: 'done' },
  REVIEWING: { open: 'reviewing' },
  APPROVED: { ended: 'approved' },
  CHANGES_REQUESTED: { ended: 'changesRequested' },
  FAILED: { ended: 'failed' },
  CANCELLED: { ended: 'cancelled' },
};

function getConversationStateValue({ conversation }: ImportedTaskState): StateValue {
  if (!conversation) return { unbound: 'unavailable' };
  return conversation.other ? 'conflict' : { assigned: conversation.isBound ? 'bound' : 'reserved' };
}

export function createImportedSystem(
  task: { id: string; agents: [string, string] },
  past: ImportedTaskState,
  at: number,
): System {
  const system = createSystem({ ...task, mode: 'default' }, at);
  const { archived, conversation, revision, round, roundCount } = past;

  function setActorState<Name extends 'task' | 'conversation' | 'round'>(
    name: Name,
    value: StateValue,
    changes: Partial<ActorOf<Name>['context']>,
  ) {
    const chart: AnyStateMachine = charts[name];
    // Regions that `value` omits take their initial state.
    const snapshot = chart.resolveState({ value, context: { ...system.actors[name]?.context, ...changes } });
    system.actors[name] = createActorRecord(name, snapshot, at);
  }

  setActorState('task', { lifecycle: archived ? 'archived' : { inactive: 'closed' }, plannerRole: 'missing' }, {});
  setActorState(
    'conversation',
    getConversationStateValue(past),
    conversation
      ? { id: conversation.id, confirmed: conversation.isBound, other: conversation.other }
      : { because: 'noEvidence' },
  );
  setActorState(
    'round',
    { status: round ? roundStates[round.status] : 'none' },
    {
      revision,
      count: roundCount,
      // Its executor ran in the other tool, so no Session here can report on it.
      current: round && { id: round.id, executor: '', statusHistory: [round.status] },
      interrupted: round?.status === 'SENT' || round?.status === 'WORKING',
    },
  );
  return system;
}
