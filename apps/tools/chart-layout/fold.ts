/** Decides which transitions become arrows, and which are only written in the state that they lead to. */
import type { ChartName } from '#machines/engine/system';
import { isWithin, getStateName, type Caption, type Transition } from '../../web/inspector/charts/chart.ts';

/**
 * Events and guards whose arrows would obscure the main path, because they have many sources or are long. A state name
 * as prefix restricts the entry to transitions from that state.
 */
const foldedTriggers: Record<ChartName, string[]> = {
  task: ['handOver', 'return', 'restart'],
  slot: [
    'slot.stop',
    'slot.replace',
    'stopping slot.start',
    'conversationIsLocked',
    'plainTerminalRuns',
    'processFailed',
    'launching isProcessEnding',
  ],
  session: ['session.lost', 'launching session.stop', 'launching session.exited', 'after launchTimeout'],
  conversation: [],
  subtask: ['cancelSubtask', 'isChildLost'],
  round: [
    'restart',
    'ended dispatch',
    'withExecutor dispatch',
    'capturing dispatch',
    'checking dispatch',
    'instruction.withdrawn',
    'roundIsGone',
  ],
  delivery: ['isSessionEnded', 'isOutdated'],
};

type TargetedTransition = Transition & { target: string };

export interface Link {
  source: string;
  target: string;
  captions: Caption[];
}

/** Groups transitions that have identical label lines. */
function groupAlternatives(candidates: TargetedTransition[], getLines: (candidate: TargetedTransition) => string[]) {
  const alternatives = new Map<string, { lines: string[]; transitions: string[] }>();
  for (const candidate of candidates) {
    const lines = getLines(candidate);
    alternatives.set(lines.join(), {
      lines,
      transitions: [...(alternatives.get(lines.join())?.transitions ?? []), candidate.id],
    });
  }
  return [...alternatives.values()];
}

function buildLabel(candidates: TargetedTransition[]): Caption[] {
  // A guard is omitted if an unguarded transition for the same event has the same target.
  const getLines = (candidate: TargetedTransition) =>
    (candidates.find(({ event, guard }) => event === candidate.event && !guard) ?? candidate).trigger;

  return groupAlternatives(candidates, getLines).flatMap(({ lines, transitions }, alternative) =>
    lines.map((line, index) => ({ text: alternative > 0 && index === 0 ? `or ${line}` : line, transitions })),
  );
}

/** A longer entrance caption is split into two lines, to limit the width of its state. */
const MAX_ENTRANCE_LENGTH = 30;

function wrapTrigger(trigger: string[]): string[] {
  const lines = trigger.join(' ').length > MAX_ENTRANCE_LENGTH ? trigger : [trigger.join(' ')];
  return lines.map((line, index) => (index === 0 ? `→ ${line}` : `\u00a0\u00a0${line}`));
}

export function foldTransitions(chart: ChartName, transitions: Transition[]) {
  const candidates = transitions.filter(
    (transition): transition is TargetedTransition => transition.target !== undefined,
  );

  const hasFoldedTrigger = ({ source, trigger: [first = ''], guard = '' }: TargetedTransition) =>
    [first, guard].some(
      (name) =>
        foldedTriggers[chart].includes(name) || foldedTriggers[chart].includes(`${getStateName(source)} ${name}`),
    );
  const isFolded = (candidate: TargetedTransition) =>
    candidate.source === candidate.target ||
    isWithin(candidate.target, candidate.source) ||
    hasFoldedTrigger(candidate);

  /** If one event has more than two transitions from a state, only the guard is shown. */
  function getEntranceLines({ source, event, trigger }: TargetedTransition): string[] {
    const choices = candidates.filter((candidate) => candidate.source === source && candidate.event === event);
    return choices.length > 2 ? trigger.slice(-1) : trigger;
  }

  const links = new Map<string, Link>();
  const drawn = candidates.filter((candidate) => !isFolded(candidate));
  for (const { source, target } of drawn) {
    const parallelEdges = drawn.filter((candidate) => candidate.source === source && candidate.target === target);
    links.set(`${source} ${target}`, { source, target, captions: buildLabel(parallelEdges) });
  }

  const listEntrances = (path: string): Caption[] =>
    groupAlternatives(
      candidates.filter((candidate) => candidate.target === path && isFolded(candidate)),
      getEntranceLines,
    ).flatMap(({ lines, transitions }) => wrapTrigger(lines).map((text) => ({ text, transitions })));

  return { links: [...links.values()], listEntrances };
}
