import { screen } from '@testing-library/react';
import { describe, expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import {
  getAlertText,
  clickControl,
  findDialog,
  fillField,
  navigateTo,
  waitForDialogToClose,
  openPage,
  server,
  waitUntilIdle,
  user,
} from './support/page.tsx';
import {
  createClosedTask,
  createBlocker,
  createEndedSlot,
  createSlot,
  createTask,
  createUnboundTask,
  UUID,
} from './support/samples.ts';

const getHeaderActionText = () => screen.getByRole('status', { name: 'State' }).nextElementSibling!.textContent;
const getUuidField = () => screen.getByLabelText<HTMLInputElement>('Conversation UUID');

describe('the header button after the state badge is', () => {
  const executorEnded = { planner: createSlot('Codex'), executor: createEndedSlot('Antigravity') };

  test.for([
    ['Reopen', createClosedTask('a')],
    ['Reopen', createUnboundTask('a')],
    ['Recover executor', createTask('a', { state: 'PARTIAL', slots: executorEnded, recovery: 'recoverExecutor' })],
    [
      'Return to saved conversation',
      createTask('a', { state: 'FAILED', concerns: [createBlocker('conflict')], allows: ['return'] }),
    ],
    [
      'Restart terminal',
      createTask('a', { state: 'PARTIAL', concerns: [createBlocker('terminalExited')], allows: ['restartEnded'] }),
    ],
    ['Close', createTask('a', { state: 'PARTIAL', concerns: [createBlocker('roleUncertain', { slot: 'executor' })] })],
    ['Unarchive', createTask('a', { state: 'ARCHIVED', concerns: [createBlocker('archived')], allows: ['unarchive'] })],
  ] as const)('%s, once', async ([action, sample]) => {
    await openPage('/tasks/a', sample);

    expect(getHeaderActionText()).toBe(action);
    expect(screen.getAllByRole('button', { name: action })).toHaveLength(1);
  });
});

test('a bound Task reopens with one click, and a double click sends one request', async () => {
  const reply = server.hold('workspaceTaskResume');
  await openPage('/tasks/a', createClosedTask('a'));

  await user.dblClick(screen.getByRole('button', { name: 'Reopen' }));
  reply(createTask('a'));

  await screen.findByText('Ready');
  expect(server.requests('workspaceTaskResume')).toEqual([{ id: 'a' }]);
  await waitForDialogToClose();
});

test('a Task with no UUID prompts for one, and keeps the input when it is rejected', async () => {
  server.on('workspaceTaskResume', ({ conversation }) =>
    conversation === UUID ? createTask('a') : new AppError('CONVERSATION_INVALID'),
  );
  await openPage('/tasks/a', createUnboundTask('a'));

  await clickControl('Reopen');
  await fillField('Conversation UUID', 'nonsense');
  expect(server.requests('workspaceTaskResume')).toEqual([]);

  await clickControl('Resume Conversation');
  expect(await getAlertText()).toContain('That is not a UUID.');
  expect(getUuidField().value).toBe('nonsense');

  await fillField('Conversation UUID', UUID);
  await clickControl('Resume Conversation');
  await waitForDialogToClose();
  await screen.findByText('Ready');
});

test('"Start fresh" is Restart Pair', async () => {
  server.on('workspaceTaskRestart', () => createTask('a'));
  await openPage('/tasks/a', createUnboundTask('a'));

  await clickControl('Reopen');
  await clickControl('Start fresh');

  await waitForDialogToClose();
  expect(server.requests('workspaceTaskRestart')).toEqual([{ id: 'a' }]);
});

test('if the rollout file is missing, the dialog shows the error and the saved UUID, without Start fresh', async () => {
  server.on('workspaceTaskResume', () => new AppError('CONVERSATION_NOT_FOUND'));
  await openPage('/tasks/a', createClosedTask('a'));

  await clickControl('Reopen');

  expect(await getAlertText()).toContain('Codex has no record of that Conversation.');
  expect(getUuidField().value).toBe(UUID);
  expect(screen.queryByRole('button', { name: 'Start fresh' })).toBeNull();
});

test('if Reopen is accepted and Codex then fails to start, the dialog shows the cause', async () => {
  const launching = { planner: createEndedSlot('Codex', 'LAUNCHING'), executor: createSlot('Antigravity') };
  server.on('workspaceTaskResume', () => createTask('a', { state: 'STARTING', slots: launching }));
  await openPage('/tasks/a', createClosedTask('a'));
  await clickControl('Reopen');
  await screen.findByText('Starting');

  const failure = createBlocker('plannerLaunchFailed', { slot: 'planner', detail: 'Permission denied.' });
  server.put(createClosedTask('a', { state: 'FAILED', concerns: [failure] }));

  expect(await getAlertText()).toBe('Codex could not be started. Permission denied.');
  expect(getUuidField().value).toBe(UUID);
});

test('AGENT_NOT_FOUND opens the dialog for the planner, but not for the executor', async () => {
  server.on('workspaceTaskResume', () => new AppError('AGENT_NOT_FOUND'));
  await openPage('/tasks/a', createClosedTask('a'), createTask('b', { state: 'PARTIAL', recovery: 'recoverExecutor' }));
  await clickControl('Reopen');
  expect((await findDialog()).textContent).toContain("The agent's command was not found.");

  navigateTo('/tasks/b');
  await clickControl('Recover executor');

  expect(await getAlertText()).toContain("The agent's command was not found.");
  expect(screen.queryByRole('dialog')).toBeNull();
});

test('an error unrelated to the UUID is shown without the dialog', async () => {
  server.on('workspaceTaskResume', () => new AppError('SESSION_ORPHANED'));
  await openPage('/tasks/a', createClosedTask('a'));

  await clickControl('Reopen');

  expect(await getAlertText()).toContain('A terminal that no Task explains');
  await waitForDialogToClose();
});

test.for([
  ['Escape', () => user.keyboard('{Escape}')],
  ['its close button', () => clickControl('Dismiss')],
  ['its backdrop', () => user.click(document.querySelector('.backdrop')!)],
  ['a switch of Task', () => navigateTo('/tasks/b')],
  ['a switch of Project', () => navigateTo('/projects/shop')],
] as const)('%s dismisses the dialog permanently, and launches nothing', async ([, dismiss]) => {
  await openPage('/tasks/a', createUnboundTask('a'), createUnboundTask('b'));
  await clickControl('Reopen');
  await fillField('Conversation UUID', UUID);
  await waitUntilIdle();

  await dismiss();
  await waitForDialogToClose();
  navigateTo('/tasks/a');
  await waitUntilIdle();

  expect(screen.queryByRole('dialog')).toBeNull();
  expect(fetch).not.toHaveBeenCalledWith(expect.anything(), expect.objectContaining({ method: 'POST' }));
});

test("a late error for one Task is not shown in another Task's dialog", async () => {
  const reply = server.hold('workspaceTaskResume');
  await openPage('/tasks/a', createClosedTask('a'), createUnboundTask('b'));
  await clickControl('Reopen');
  navigateTo('/tasks/b');
  await screen.findByRole('heading', { name: 'Task b' });
  await clickControl('Reopen');

  reply(new AppError('CONVERSATION_NOT_FOUND'));
  await waitUntilIdle();

  expect(getUuidField().value).toBe('');
  expect(screen.queryByRole('alert')).toBeNull();
});

test("a late success for one Task does not close another Task's dialog", async () => {
  const reply = server.hold('workspaceTaskResume');
  await openPage('/tasks/a', createUnboundTask('a'), createUnboundTask('b'));
  await clickControl('Reopen');
  await fillField('Conversation UUID', UUID);
  await clickControl('Resume Conversation');
  navigateTo('/tasks/b');
  await screen.findByRole('heading', { name: 'Task b' });
  await clickControl('Reopen');

  reply(createTask('a'));
  await waitUntilIdle();

  expect((await findDialog()).textContent).toContain('no saved Conversation');
  expect(location.pathname).toBe('/tasks/b');
});

test('Reopen all reopens every exited Task, and lists those that failed', async () => {
  const slots = { planner: createEndedSlot('Codex'), executor: createEndedSlot('Antigravity') };
  const createExitedTask = (id: string) =>
    createClosedTask(id, { state: 'FAILED', slots, concerns: [createBlocker('plannerExited')] });
  server.on('workspaceTaskResumeAll', () => ({
    tasks: [server.put(createTask('a'))],
    refused: [{ id: 'b', code: 'CONVERSATION_NOT_FOUND', message: '' }],
  }));
  await openPage('/tasks/a', createExitedTask('a'), createExitedTask('b'), createClosedTask('c'));
  screen.getByText(/2 open Tasks have lost their terminals/);

  await clickControl('Reopen all');

  await screen.findByText(/An open Task has lost .* “Task b”: Codex has no record/);
});
