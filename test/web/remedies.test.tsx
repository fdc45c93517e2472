import { fireEvent, screen, within } from '@testing-library/react';
import { expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import { useView } from '../../apps/web/shell/view.ts';
import {
  clickControl,
  findDialog,
  getAlertText,
  navigateTo,
  openPage,
  server,
  user,
  waitForDialogToClose,
  waitUntilIdle,
} from './support/page.tsx';
import { createBlocker, createClosedTask, createEndedSlot, createSlot, createTask } from './support/samples.ts';

const createArchivedTask = (id: string) => createClosedTask(id, { state: 'ARCHIVED', allows: ['unarchive'] });

test("a double click on Unarchive leaves the next row's Task archived", async () => {
  server.on('workspaceTaskUnarchive', ({ id }) => server.put(createClosedTask(id)));
  await openPage('/projects/shop/archived', createArchivedTask('a'), createArchivedTask('b'));

  fireEvent.click((await screen.findAllByRole('button', { name: 'Unarchive' }))[0], { detail: 1 });
  await expect.poll(() => screen.getAllByRole('button', { name: 'Unarchive' })).toHaveLength(1);
  fireEvent.click(screen.getByRole('button', { name: 'Unarchive' }), { detail: 2 });
  await waitUntilIdle();

  expect(server.requests('workspaceTaskUnarchive')).toEqual([{ id: 'b' }]);
});

test('a form that is submitted twice before it renders sends one request', async () => {
  server.on('workspaceTaskCreate', () => server.put(createTask('b')));
  await openPage('/tasks/a', createTask('a'));
  await user.keyboard('{Control>}{Shift>}A{/Shift}{/Control}');
  const form = (await screen.findByRole('button', { name: 'Start' })).closest('form')!;

  fireEvent.submit(form);
  fireEvent.submit(form);
  await waitForDialogToClose();
  await waitUntilIdle();

  expect(server.requests('workspaceTaskCreate')).toHaveLength(1);
});

test.for([
  ['Reopen', 'workspaceTaskResume', {}],
  [
    'Restart Pair',
    'workspaceTaskRestart',
    { recovery: null, concerns: [createBlocker('closedUnbound')], allows: ['restart'] },
  ],
] as const)('%s asks for another executor when the Task’s own was removed', async ([action, operation, changes]) => {
  const error = new AppError('AGENT_UNKNOWN', undefined, null, { field: ['executor'] });
  server.on(operation, ({ executor }) => (executor ? createTask('a') : error));
  const slots = { planner: createEndedSlot('Codex', 'CLOSED'), executor: createEndedSlot('Mine', 'CLOSED') };
  await openPage('/tasks/a', createClosedTask('a', { slots, ...changes }));

  await clickControl(action);
  const dialog = within(await findDialog());
  await dialog.findByRole('option', { name: 'mine · removed from Settings', selected: true });
  expect(dialog.getByRole('button', { name: 'Start' })).toHaveProperty('disabled', true);
  await user.selectOptions(dialog.getByRole('combobox'), 'antigravity');
  await clickControl('Start');

  await waitForDialogToClose();
  expect(server.requests(operation).at(-1)).toMatchObject({ id: 'a', executor: 'antigravity' });
});

test('a planner that crashed before it had a Conversation gets one remedy, and the attempt is counted', async () => {
  const slots = { planner: { ...createEndedSlot('Codex'), generation: 2 }, executor: createSlot('Antigravity') };
  const concerns = [createBlocker('plannerExitedUnbound', { slot: 'planner' })];
  const changes = { state: 'FAILED', slots, concerns, recovery: 'askForConversation', allows: ['restart'] } as const;
  await openPage('/tasks/a', createTask('a', changes));

  await screen.findByText(/^Attempt 2: Codex ended/);
  expect(screen.getAllByRole('button', { name: 'Restart Pair' })).toHaveLength(1);
  expect(screen.queryByRole('button', { name: 'Reopen' })).toBeNull();
});

test('opening a Task selects the terminal that asks, and a later question does not', async () => {
  const concerns = [createBlocker('permission', { slot: 'executor' })];
  await openPage('/tasks/a', createTask('a'), createTask('b', { concerns }));
  server.put(createTask('a', { concerns }));
  await screen.findByRole('button', { name: 'Go to terminal' });
  expect(useView.getState().side).toBe(0);

  navigateTo('/tasks/b');
  expect(useView.getState().side).toBe(1);
});

test('an error links to the Task that holds the Conversation', async () => {
  const target = { task: { id: 'b', title: 'Task b' } };
  server.on('workspaceTaskResume', () => new AppError('CONVERSATION_TAKEN', undefined, null, target));
  await openPage('/tasks/a', createClosedTask('a'), createTask('b'));

  await clickControl('Reopen');
  await clickControl('Open “Task b”', 'link');
  await screen.findByRole('heading', { name: 'Task b' });
  await waitForDialogToClose();
});

test('Settings follow a config.json that was repaired', async () => {
  server.on('settingsGet', () => new AppError('CONFIG_INVALID', 'It is empty.'));
  await openPage('/settings');
  expect(await getAlertText()).toContain('It is empty.');

  server.on('settingsGet', () => server.state.settings);
  server.send({ type: 'settings' });
  await screen.findByLabelText('Round limit');
  expect(screen.queryByRole('alert')).toBeNull();
});

test('waiting messages have a preview, and a failed check has another icon than a passed one', async () => {
  const actions = { sendNow: { allowed: true }, withdraw: { allowed: true }, resend: { allowed: true } };
  const fields = { slot: 'planner', kind: 'message', state: 'queued', since: 0, round: null, waitsFor: null, actions };
  const deliveries = ['1', '2'].map((id) => ({ id, uncertainty: null, ...fields }));
  const items = ['passed', 'failed'].map((check, sequence) => ({
    type: 'checked',
    by: 'tandem',
    at: 0,
    round: 'round-1',
    sequence,
    check,
  }));
  server.on('deliveryText', ({ delivery }) => ({ text: `Message ${delivery}` }));
  server.on('workspaceTaskTimeline', () => ({ items, next: null }));
  server.on('roundList', () => ({ items: [], next: null }));
  await openPage('/tasks/a', createTask('a', { deliveries }));

  await clickControl('Deliveries: 2 waiting');
  for (const text of ['Message 1', 'Message 2']) await screen.findByText(text);

  await clickControl('Side panel');
  await clickControl('Timeline', 'tab');
  const getIconClass = async (text: RegExp) =>
    (await screen.findByText(text)).closest('li')!.querySelector('svg')!.getAttribute('class');
  expect(await getIconClass(/Check failed/)).not.toBe(await getIconClass(/Check passed/));
});
