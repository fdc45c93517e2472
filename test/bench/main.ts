/** `npm run bench`: measures the built product, and its peers where it has any. */
import { cpus, loadavg, totalmem } from 'node:os';
import { Argument, program } from 'commander';
import { measureAgents } from './agents.ts';
import { measureInbox } from './inbox.ts';
import { measureConversationList } from './conversations.ts';
import { measureInspector } from './inspector.ts';
import { measureLaunches } from './launches.ts';
import { measureLiveTasks } from './live.ts';
import { measureMachines } from './machines.ts';
import { measurePage } from './page.ts';
import { measureRolloutLookup } from './records.ts';
import { measureRequests } from './requests.ts';
import { measureReview } from './review.ts';
import { measureRounds } from './rounds.ts';
import { measureSearch } from './search.ts';
import type { Row, Section } from './section.ts';
import { runSoakTest } from './soak.ts';
import { measureStoredTasks } from './stored.ts';
import { measureSubtasks } from './subtasks.ts';
import { measureTerminals } from './terminals.ts';

const sections: Record<string, Section> = {
  terminals: measureTerminals,
  page: measurePage,
  inbox: measureInbox,
  inspector: measureInspector,
  records: measureRolloutLookup,
  conversations: measureConversationList,
  review: measureReview,
  agents: measureAgents,
  launches: measureLaunches,
  rounds: measureRounds,
  requests: measureRequests,
  subtasks: measureSubtasks,
  live: measureLiveTasks,
  stored: measureStoredTasks,
  search: measureSearch,
  machines: measureMachines,
  soak: runSoakTest,
};

/** The soak test takes many minutes. Run it after a change to the resources that a process retains. */
const defaultSections = Object.keys(sections).filter((name) => name !== 'soak');

const formatNumber = (value: number) => String(Number(value.toPrecision(3)));

function evaluateTarget(row: Row) {
  const { value, target, peers, flaw } = row;
  const peer = target?.of ?? target?.over;
  const base = peer === undefined ? 1 : peers?.[peer];
  if (!target || base === undefined) return row;
  const limit = target.over ? base + target.atMost : base * target.atMost;
  return { ...row, ratio: peer ? value / base : undefined, met: !flaw && value <= limit };
}

const formatTarget = ({ atMost, of, over }: NonNullable<Row['target']>) =>
  `at most ${formatNumber(atMost)}${of ? `x ${of}` : over ? ` over ${over}` : ''}`;

function formatTable(rows: ReturnType<typeof evaluateTarget>[]): string {
  const peers = [...new Set(rows.flatMap((row) => Object.keys(row.peers ?? {})))];
  const cells = [
    ['', 'Tandem', ...peers, ...(peers.length > 0 ? ['Ratio'] : []), 'Target', ''],
    ...rows.map(({ name, unit, value, target, ratio, met, flaw, ...row }) => [
      `${name}, ${unit}`,
      (row.course ?? [value]).map(formatNumber).join(' → '),
      ...peers.map((peer) => (row.peers?.[peer] === undefined ? '' : formatNumber(row.peers[peer]))),
      ...(peers.length > 0 ? [ratio === undefined ? '' : `${ratio.toFixed(2)}x`] : []),
      target ? formatTarget(target) : '',
      [met === undefined ? '' : met ? 'met' : 'MISSED', flaw].filter(Boolean).join(': '),
    ]),
  ];
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  return cells
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}

program
  .name('npm run bench --')
  .addArgument(new Argument('[sections...]', 'default: all but the soak').choices(Object.keys(sections)))
  .option('--only <text>', 'only the rows whose name holds this')
  .option('--quick', 'fewer repeats', false)
  .option('--json', 'print JSON')
  .parse();

const { only = '', quick, json } = program.opts();
const isSelected = (name: string) => name.toLowerCase().includes(only.toLowerCase());
const machine = [
  `${cpus().length} x ${cpus()[0]?.model}`,
  `${Math.round(totalmem() / 2 ** 30)} GB`,
  `${process.platform} ${process.arch}`,
  `Node ${process.versions.node}`,
  `load ${loadavg()[0].toFixed(1)}`,
].join(', ');
if (!json) console.log(machine);

const results = {};
for (const name of program.args.length > 0 ? program.args : defaultSections) {
  results[name] = (await sections[name]({ quick, isSelected }))
    .filter((row) => isSelected(row.name))
    .map(evaluateTarget);
  if (!json && results[name].length > 0) console.log(`\n${name} (medians)\n${formatTable(results[name])}`);
}
if (json) console.log(JSON.stringify({ machine, sections: results }, null, 2));
