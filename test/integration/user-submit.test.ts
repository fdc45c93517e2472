import { expect, test } from 'vitest';
import { createSharedTandem } from '../support/shared-tandem.ts';

const tandem = createSharedTandem();
const { api, scripted } = tandem;

const CONTROL_Y = '\x19';

test.each([
  ['Enter', '\r'],
  ["the agent's submitKey", CONTROL_Y],
])('a message pasted on an unknown screen is submitted after %s and a tool call', async (_, key) => {
  tandem.configure({ agents: { codex: { ...scripted.agents.codex, submitKey: CONTROL_Y } } });
  const { id } = await tandem.createReadyTask();
  const planner = scripted.getAgent(id, 'planner');
  await planner.behave({ unknownPrompt: true });
  await tandem.waitUntil(id, ({ slots }) => slots.planner.reading.kind === 'unknown');

  const { deliveries } = await api('workspaceTaskSay', { id, text: 'Add a greeting.' });
  await api('deliverySendNow', { id, delivery: deliveries.at(-1).id });
  await tandem.waitUntil(id, ({ why }) => why?.code === 'deliveryUncertain');
  await planner.call('status', {});
  expect((await tandem.getTask(id)).deliveries.at(-1).state).toBe('uncertain');

  await api('slotKeys', { id, slot: 'planner', text: key });
  await planner.call('status', {});
  const task = await tandem.waitUntil(id, (current) => current.deliveries.at(-1).state === 'submitted');
  expect(task.concerns.map(({ code }) => code)).not.toContain('deliveryUncertain');
});
