/** Generates the reference docs from the machines. */
import { errorCatalog } from '#machines/error-catalog';
import { interpolatePlanner } from '#protocol/planner';
import { charts as machines } from '#machines/engine/system';
import { listPreconditions, type Chart } from '../../web/inspector/charts/chart.ts';
import { renderDiagram } from '../chart-layout/diagram.tsx';
import { layoutCharts } from '../chart-layout/layout.ts';

const notice = '<!-- Written by `npm run docs` from machines/. Change the machines, not this file. -->';

const formatCode = (text: string) => `\`${text}\``;
const formatCodeList = (texts: string[]) => [...new Set(texts)].map(formatCode).join(', ');
const renderPage = (...blocks: string[]) => `${[notice, ...blocks].filter(Boolean).join('\n\n')}\n`;

function renderTable(headings: string[], rows: string[][]): string {
  if (rows.length === 0) return '';
  const renderRow = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [headings, headings.map(() => '---'), ...rows].map(renderRow).join('\n');
}

function listTimeoutRows({ name }: Chart): string[][] {
  return Object.entries<unknown>(machines[name].implementations.delays).map(([delay, length]) => [
    formatCode(delay),
    typeof length === 'number' ? `${length / 1000} s` : 'From the settings',
  ]);
}

function renderChartSection(chart: Chart): string[] {
  const [root, ...states] = chart.states;
  return [
    `## ${chart.name}`,
    root?.description ?? '',
    `![The ${chart.name} chart](charts/${chart.name}.svg)`,
    renderTable(
      ['State', 'Meaning'],
      states.map(({ path, description }) => [formatCode(path), description]),
    ),
    renderTable(['Deadline', 'Length'], listTimeoutRows(chart)),
  ];
}

const renderChartsPage = (charts: Chart[]) =>
  renderPage(
    '# Charts',
    'A Task is a tree of actors, and each actor runs one of these statecharts. The [inspector](debugging.md) shows the ' +
      'same drawings live. What the charts refuse is in [Refusals](refusals.md).',
    renderTable(
      ['In a drawing', 'Means'],
      [
        ['A dashed frame', 'A parallel region. An actor is in one state of each.'],
        ['A ring with an arrow', 'The initial state among its siblings.'],
        ['`event [guard]`', 'The event takes this way when the guard holds.'],
        ['`[guard]` alone', "The actor concludes this from the other actors' states, after every event."],
        ['`[else]`', 'None of the guards before it holds.'],
        ['`after name`', 'A deadline. It is stored, so it also passes while the server is down.'],
        ['`→ …` inside a state', 'A way into that state whose arrow is left out, to keep the main path clear.'],
      ],
    ),
    'Transitions that change no state are not drawn. The inspector lists them under each state.',
    ...charts.flatMap(renderChartSection),
  );

const listPreconditionRows = (chart: Chart): string[][] =>
  listPreconditions(chart).map(({ event, state, rules }) => [
    formatCode(event),
    state ? formatCode(state) : 'Any',
    rules.map(({ guard = '', rule }) => `${formatCode(guard)} → ${rule === 'repeat' ? 'a repeat' : rule}`).join('<br>'),
  ]);

function renderErrorsPage(charts: Chart[]): string {
  const rules = charts.flatMap(({ transitions }) => transitions);
  const listGuards = (errorCode: string) =>
    rules.flatMap(({ rule, guard }) => (rule === errorCode && guard ? [guard] : []));

  return renderPage(
    '# Refusals',
    'The API answers a refusal with its HTTP status and `{ "error": { "code", "message" } }`, and the CLI exits with 1. ' +
      'A code with no guard comes from outside the [charts](charts.md).',
    '## Codes',
    renderTable(
      ['Code', 'HTTP', 'Message', 'Next step', 'Guards'],
      Object.entries(errorCatalog).map(([name, { status, message, next }]) => [
        formatCode(name),
        String(status),
        interpolatePlanner(message),
        interpolatePlanner(next),
        formatCodeList(listGuards(name)),
      ]),
    ),
    '## What each event needs',
    'The charts are asked in the order below, and the first guard that holds decides. A repeat succeeds and changes ' +
      'nothing. Within one region, a state that handles an event overrides the rules of the states around it.',
    ...charts.flatMap((chart) => {
      const rows = listPreconditionRows(chart);
      return rows.length === 0
        ? []
        : [`### ${chart.name}`, renderTable(['Event', 'In state', 'Guards, in order'], rows)];
    }),
  );
}

/** Returns the content of each generated file by its repository path. */
export async function generateDocs(): Promise<Record<string, string>> {
  const charts = await layoutCharts();
  return {
    'docs/charts.md': renderChartsPage(charts),
    'docs/refusals.md': renderErrorsPage(charts),
    ...Object.fromEntries(charts.map((chart) => [`docs/charts/${chart.name}.svg`, renderDiagram(chart)])),
  };
}
