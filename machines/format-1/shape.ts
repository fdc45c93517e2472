/** The context fields and parallel regions that the charts had in storage format 1, under their present names. */
import type { ChartName } from '../engine/system.ts';

// prettier-ignore
export const format1Fields: Record<ChartName, string[]> = {
  task: ['id', 'mode', 'request', 'reopening', 'unattendedRoundCount', 'rejectedPlannerSessionId', 'deliveryCount'],
  conversation: ['id', 'confirmed', 'lastSeenSessionId', 'other', 'because', 'attestedSessionId'],
  round: ['revision', 'count', 'current', 'previous', 'interrupted', 'subscriberSessionId', 'checkSeconds', 'check'],
  slot: ['task', 'slot', 'agent', 'generation', 'session'],
  session: [
    'session', 'slot', 'generation', 'agent', 'resume', 'pid', 'requiresRoleInput', 'startupSeconds', 'hasOutput',
    'reading', 'titlePrefix', 'interrupted', 'exit', 'failure',
  ],
  delivery: ['id', 'slot', 'generation', 'revision', 'kind', 'text', 'notice', 'round', 'mode', 'uncertainty'],
  subtask: [],
};

const format1Regions: Partial<Record<ChartName, string[]>> = {
  task: ['preconditions', 'lifecycle', 'deliveryQueue', 'readyNotification', 'workingDirectory'],
  round: ['preconditions', 'artifacts', 'status', 'idleWatchdog'],
};

/** `stateKey` names a child of the chart's root state. */
export const isAddedRegion = (chart: ChartName, stateKey: string): boolean =>
  format1Regions[chart]?.includes(stateKey) === false;
