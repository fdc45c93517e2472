import { createReadStream } from 'node:fs';
import type { Command } from 'commander';
import untildify from 'untildify';
import { shortenActorId } from '#shared/log/summary';
import { getErrorMessage, AppError } from '#protocol/errors';
import type { Replay, ReplayedStep } from '#shared/log/replay';
import { withExamples } from '../arguments.ts';
import { sanitizeText, applyStyle, printResult, formatTable, isJsonOutput } from '../output.ts';

/** Several times the export of a full log. */
const MAX_LOG_MIB = 256;

/** One write for each step would take a tenth of the time of a long replay. */
const STEPS_PER_WRITE = 500;

async function readLog(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (file === '-'
      ? process.stdin
      : createReadStream(untildify(file))) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_LOG_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_LOG_MIB} MiB`);
    }
  } catch (error) {
    throw new AppError('LOG_INVALID', `${file} can't be read: ${getErrorMessage(error)}.`);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function formatStep(
  { sequence, at, event, particulars, guard, refusal, changes }: ReplayedStep,
  start: number,
): string {
  const time = `+${((at - start) / 1000).toFixed(3)} s`;
  const heading = `${String(sequence).padStart(6)} ${time.padStart(12)}  `;
  const outcomes = [
    ...(guard
      ? [applyStyle(refusal ? 'red' : 'dim', `${refusal ? `refused: ${refusal}` : 'a repeat'} [${guard}]`)]
      : []),
    ...changes.map(({ actor, from, to }) => sanitizeText(`${shortenActorId(actor)}  ${from ? `${from} ` : ''}→ ${to}`)),
  ];
  const title = `${applyStyle('dim', heading)}${applyStyle('bold', event)} ${sanitizeText(particulars)}`.trimEnd();
  return [title, ...outcomes].join(`\n${' '.repeat(heading.length + 2)}`);
}

function formatComparison({ stepCount, state, same, divergence }: Replay): string {
  if (same) return `Replayed ${stepCount} entries to ${state}, as recorded.`;
  if (!divergence) return `Every step went as recorded, but the final state, ${state}, differs from the recorded one.`;
  const formatTransitions = (transitions: string[]) => sanitizeText(transitions.join(', ')) || 'nothing';
  return [
    `The replay differs from the record at entry ${divergence.sequence}, and ends in ${state}.`,
    `  recorded: ${formatTransitions(divergence.recorded)}`,
    `  replayed: ${formatTransitions(divergence.replayed)}`,
  ].join('\n');
}

function formatFinalState(replay: Replay): string {
  const actors = Object.entries(replay.actors).map(([actor, states]) => [
    sanitizeText(shortenActorId(actor)),
    sanitizeText(states.join(', ')),
  ]);
  return ['', formatTable(actors), '', formatComparison(replay)].join('\n');
}

export function addReplayCommand(program: Command): void {
  const command = program
    .command('replay <file>')
    .description('run an exported log through the charts, with no agents, and print the steps; - reads stdin')
    .action(async (file: string) => {
      // Imported lazily, because no other command needs the charts.
      const { parseLog, replayLog } = await import('#shared/log/replay');
      const log = parseLog(await readLog(file));
      const start = log.entries[0]?.at ?? 0;
      const lines: string[] = [];
      const flushLines = () => lines.length > 0 && console.log(lines.splice(0).join('\n'));
      const printStep = (step: ReplayedStep) => lines.push(formatStep(step, start)) < STEPS_PER_WRITE || flushLines();
      const steps: ReplayedStep[] = [];
      const collectStep = (step: ReplayedStep) => steps.push(step);

      const replay = await Promise.try(replayLog, log, isJsonOutput ? collectStep : printStep).finally(flushLines);
      printResult({ steps, ...replay }, () => formatFinalState(replay));
      if (!replay.same) process.exitCode = 1;
    });

  withExamples(command, 'tandem replay stuck.json', 'tandem task export 3f9a | tandem replay -');
}
