/** Tandem's overhead between two agents: a shell helper call, and the delivery of a message. */
import { execFile } from 'node:child_process';
import { setTimeout as pause } from 'node:timers/promises';
import { promisify } from 'node:util';
import { createTandem } from '../support/tandem.ts';
import { computeMedian, measureDuration, type Section } from './section.ts';

const execFileAsync = promisify(execFile);

export const measureAgents: Section = async ({ quick }) => {
  const repeatCount = quick ? 5 : 21;
  const tandem = await createTandem().start();
  try {
    const { id } = await tandem.createReadyTask();
    const [{ env }] = tandem.scripted.listEntries('launch', { task: id, slot: 'executor' });

    const overheads = [];
    const deliveryTimes = [];
    for (let repeat = 0; repeat < repeatCount; repeat++) {
      const baselineMs = await measureDuration(() => execFileAsync(process.execPath, ['-e', '0'], { env }));
      overheads.push(
        (await measureDuration(() => execFileAsync('workspace-message', ['status'], { env }))) - baselineMs,
      );

      const sentAt = Date.now();
      await tandem.api('workspaceTaskSay', { id, text: `Message ${repeat}` });
      // Waits without polling, so that the benchmark doesn't compete for a core with the delivery.
      await pause(200);
      await tandem.waitUntil(id, (task) => task.deliveries.at(-1).state === 'submitted');
      await tandem.waitUntilIdle(id);
      deliveryTimes.push(tandem.scripted.listEntries('prompt', { task: id })[repeat].at - sentAt);
    }

    return [
      {
        name: 'Shell helper call, over `node -e 0`',
        unit: 'ms',
        value: computeMedian(overheads),
        target: { atMost: 60 },
      },
      { name: 'Message sent until an idle agent has it', unit: 'ms', value: computeMedian(deliveryTimes) },
    ];
  } finally {
    await tandem.dispose();
  }
};
