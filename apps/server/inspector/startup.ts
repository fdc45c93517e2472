/** Reads from the log the startup milestones of a slot's latest Session, from its launch to the end of startup. */
import { listSessionDeliveries } from '#machines/selectors/derived-state';
import { selectDerivedState, selectSession } from '#machines/selectors/task-state';
import type { TransitionRecord } from '#machines/engine/step';
import type { ActorOf, StatePath, System } from '#machines/engine/system';
import { isCustomTerminal, type SlotName } from '#machines/vocabulary';
import type { LogEntry, Milestone, Startup } from '#protocol/inspector';
import { listStateChanges } from '#shared/log/summary';
import { getTypeNeedle, getActorNeedle } from './filters.ts';
import type { LogReader } from './log-reader.ts';

/** Limits the screen milestones. A normal startup has a few, but one that alternates between two has no bound. */
const MAX_SCREENS = 24;

/** Longer than a CLI takes to render one screen, and too short for a user to perceive as a wait. */
const MAX_RENDER_MS = 250;

type Step = Omit<Milestone, 'sequence' | 'at'>;
type MilestoneTypesByState<Path extends string> = Partial<Record<Path, Milestone['type']>>;

const slotMilestoneTypes: MilestoneTypesByState<string> = {
  'live.startup.overdue': 'overdue',
  'live.ready': 'ready',
  'live.roleUncertain': 'roleUncertain',
  'down.failed': 'failed',
  'down.exited': 'exited',
  replacing: 'stopped',
  stopping: 'stopped',
} satisfies MilestoneTypesByState<StatePath<'slot'>>;

const roleMilestoneTypes: MilestoneTypesByState<string> = {
  typing: 'roleTyping',
  submitted: 'roleSubmitted',
} satisfies MilestoneTypesByState<StatePath<'delivery'>>;

const finalMilestoneTypes: Milestone['type'][] = ['ready', 'roleUncertain', 'failed', 'exited', 'stopped'];

const listEnteredSteps = (record: TransitionRecord, milestoneTypes: MilestoneTypesByState<string>): Step[] =>
  listStateChanges([record]).flatMap(({ to }) => (milestoneTypes[to] ? [{ type: milestoneTypes[to] }] : []));

function listSessionSteps({ event }: LogEntry, record: TransitionRecord, { context }: ActorOf<'session'>): Step[] {
  if (record.event === 'create') return [{ type: 'launch' }];
  if (event.type === 'session.output') return [{ type: 'output' }];
  if (event.type === 'session.screen') return [{ type: 'screen', reading: event.reading }];
  if (event.type !== 'session.started') return [];

  const needsRole = context.resume === null && context.slot !== null && !isCustomTerminal(context.slot);
  return [{ type: needsRole && !event.requiresRoleInput ? 'startedWithRole' : 'started' }];
}

/** A partially rendered screen matches no rule, and the next classification follows within `MAX_RENDER_MS`. */
const isPartiallyRendered = ({ reading, at }: Milestone, next: Milestone | undefined) =>
  reading?.kind === 'unknown' && next !== undefined && next.at - at < MAX_RENDER_MS;

const getScreenState = (screen: Milestone | undefined) => screen?.reading?.dialog ?? screen?.reading?.kind;

function limitScreenMilestones(milestones: Milestone[]): Pick<Startup, 'milestones' | 'omitted'> {
  const screens = milestones.filter(({ type }) => type === 'screen');
  const rendered = screens.filter((screen, index) => !isPartiallyRendered(screen, screens[index + 1]));
  const distinct = rendered.filter((screen, index) => getScreenState(screen) !== getScreenState(rendered[index - 1]));
  const shown = distinct.slice(-MAX_SCREENS);
  return {
    milestones: milestones.filter((milestone) => milestone.type !== 'screen' || shown.includes(milestone)),
    omitted: distinct.length - shown.length,
  };
}

export async function getStartupReport(system: System, slot: SlotName, logReader: LogReader): Promise<Startup> {
  const session = selectSession(system, slot);
  const role = listSessionDeliveries(selectDerivedState(system), slot).find(({ kind }) => kind === 'role');
  const actorIds = {
    session: `session:${session?.context.session}`,
    slot: `slot:${slot}`,
    role: `delivery:${role?.id}`,
  };
  const launch = session && logReader.findCreationEntry(actorIds.session);
  if (!launch) return { milestones: [], omitted: 0, finished: true, deadline: null };

  const listEntrySteps = (entry: LogEntry): Step[] =>
    entry.event.type === 'server.restarted'
      ? [{ type: 'serverRestarted' }]
      : entry.reactions.flatMap((record): Step[] => {
          if (record.actor === actorIds.session) return listSessionSteps(entry, record, session);
          if (record.actor === actorIds.role) return listEnteredSteps(record, roleMilestoneTypes);
          if (record.actor !== actorIds.slot) return [];
          return [
            ...(record.event === 'markReady' ? [{ type: 'markedReady' } as const] : []),
            ...listEnteredSteps(record, slotMilestoneTypes),
          ];
        });

  const milestones: Milestone[] = [];
  const needles = [...Object.values(actorIds).map(getActorNeedle), getTypeNeedle('server.restarted')];
  for await (const entry of logReader.iterateEntries(launch.sequence, needles)) {
    for (const step of listEntrySteps(entry)) {
      // The launch entry can begin with the previous Session's final transitions.
      if (milestones.length === 0 && step.type !== 'launch') continue;

      // The screen is classified before the first output. That `unknown` result still applies, so it moves after it.
      const blankScreens =
        step.type === 'output' && milestones.at(-1)?.reading?.kind === 'unknown' ? milestones.splice(-1) : [];
      milestones.push(
        ...[step, ...blankScreens].map((milestone) => ({ ...milestone, sequence: entry.sequence, at: entry.at })),
      );
      const start = step.type === 'roleUncertain' && milestones.find(({ type }) => type === 'startedWithRole');
      // The agent discarded the role that it was launched with.
      if (start) start.type = 'started';
      if (finalMilestoneTypes.includes(step.type))
        return { ...limitScreenMilestones(milestones), finished: true, deadline: null };
    }
  }
  const deadline = system.timers.find(({ actor }) => actor === actorIds.slot)?.due ?? null;
  return { ...limitScreenMilestones(milestones), finished: false, deadline };
}
