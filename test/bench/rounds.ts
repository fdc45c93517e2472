/** A round's two deliveries and each agent tool, with a typical input and with the largest allowed. */
import { setTimeout as pause } from 'node:timers/promises';
import { MAX_INSTRUCTION_BYTES, MAX_SUMMARY_BYTES } from '#protocol/limits';
import { createBenchmarkPair, createTandemWithInstantAgents } from './pair.ts';
import { Samples, measureDuration, type Section } from './section.ts';
import { subscribeToStream } from './stream.ts';

/** Simulates an agent's latency between steps, during which the server finishes the previous step's cleanup. */
const STEP_DELAY_MS = 200;

const generateText = (bytes: number) => 'Check the limit on the login route.\n'.repeat(bytes).slice(0, bytes);

const sizes = [
  { instruction: generateText(800), summary: generateText(400), lines: 50, label: 'usual', target: { atMost: 50 } },
  {
    instruction: generateText(MAX_INSTRUCTION_BYTES),
    summary: generateText(MAX_SUMMARY_BYTES),
    lines: 5000,
    label: 'large',
  },
];

export const measureRounds: Section = async ({ quick }) => {
  const samples = new Samples();
  const tandem = await createTandemWithInstantAgents().start();
  try {
    const pair = await createBenchmarkPair(tandem, await subscribeToStream(tandem));
    /** Returns the time at which the agent received the Enter after the text, by the agent's clock. */
    const getSubmitTime = (slot: string) => tandem.scripted.listEntries('prompt', { task: pair.id, slot }).at(-1)!.at;

    for (const { instruction, summary, lines, label, target } of sizes) {
      async function measureTool(name: string, call: () => Promise<unknown>): Promise<number> {
        const calledAt = Date.now();
        samples.add(`Tool ${name}, ${label}`, await measureDuration(call));
        return calledAt;
      }

      for (let repeat = 0; repeat < (quick ? 2 : target ? 21 : 7); repeat++) {
        await pause(STEP_DELAY_MS);
        const dispatchedAt = await measureTool('dispatch', () => pair.dispatch(instruction));
        await pair.waitForDelivery('instruction');
        samples.add(`Dispatch to the executor's submit, ${label}`, getSubmitTime('executor') - dispatchedAt, target);

        pair.edit(lines);
        await pause(STEP_DELAY_MS);
        const reportedAt = await measureTool('report', () => pair.report(summary));
        await pair.waitForDelivery('notice');
        samples.add(`Report to the planner's submit, ${label}`, getSubmitTime('planner') - reportedAt, target);

        await pause(STEP_DELAY_MS);
        await measureTool('status', () => pair.planner.call('status'));
        await measureTool('changes', () => pair.planner.call('changes'));
        await measureTool('review', () => pair.review(summary));
      }
    }
    await pair.close();
    return samples.toRows().toSorted((left, right) => left.name.localeCompare(right.name));
  } finally {
    await tandem.dispose();
  }
};
