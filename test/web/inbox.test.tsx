import { screen, within } from '@testing-library/react';
import { expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import { clickControl, fillField, getAlertText, openPage, server, user } from './support/page.tsx';
import { createBlocker, createEndedSlot, createProject, createTask, type Changes } from './support/samples.ts';

const round: NonNullable<Task['round']> = {
  id: 'round-1',
  status: 'WORKING',
  delivery: 'submitted',
  interrupted: false,
  question: null,
  questionCount: 0,
  awaitsApproval: false,
  check: null,
};
const working: Changes = {
  phase: 'working',
  round,
  work: { slot: 'executor', on: 'round', description: '', since: 1 },
};
const waiting: Changes = { stoppedAt: 1, lastMessage: 'Login is limited.\n\nShall I cover signup?' };
const finished = (check: 'passed' | 'failed'): Changes => ({
  phase: 'finished',
  stoppedAt: 1,
  result: { title: 'Limit logins', summary: 'Five a minute.', check },
});

async function findRow(section: string) {
  const region = await screen.findByRole('region', { name: section });
  return within(region).findByRole('listitem');
}

test.for<[string, string, string, string | undefined, Changes]>([
  ['a dialog', 'Needs you', 'asking for your permission', 'Open', { concerns: [createBlocker('permission')] }],
  ["the planner's question", 'Needs you', 'Codex: Shall I cover signup?', 'Reply', waiting],
  [
    'a reboot',
    'Needs you',
    'Codex is not running.',
    'Reopen',
    {
      state: 'FAILED',
      slots: { planner: createEndedSlot('Codex'), executor: createEndedSlot('Antigravity') },
      concerns: [createBlocker('plannerExited', { slot: 'planner' })],
      recovery: 'reopen',
    },
  ],
  [
    'a usage limit',
    'Working',
    'resets at',
    'Replace executor',
    { phase: 'limited', concerns: [createBlocker('executorLimited', { slot: 'executor', until: 1 })] },
  ],
  ['a round', 'Working', 'Antigravity is working on round-1.', undefined, working],
  ['a result', 'Finished', 'Check passed', 'Create pull request', finished('passed')],
  ['a failed check', 'Finished', 'Check failed', 'Reply', finished('failed')],
  ['a merge', 'Finished', 'main', 'Close', { ...finished('passed'), merged: { base: 'main', commit: 'abc' } }],
])('%s is under "%s" with its cause and its action', async ([, section, text, action, changes]) => {
  await openPage('/', createTask('a', changes));

  const row = await findRow(section);

  expect(row.textContent).toContain(text);
  expect(row.querySelector('.inbox-action')?.textContent).toBe(action);
});

test('a reply keeps its text and the focus when its row moves, and its text when it is refused', async () => {
  server.on('workspaceTaskSay', () => new AppError('TASK_CLOSED'));
  await openPage('/', createTask('a', waiting));
  await clickControl('Reply');
  await fillField('Message Codex', 'Yes.');

  server.put(createTask('a', working));
  const field = await within(await findRow('Working')).findByLabelText<HTMLTextAreaElement>('Message Codex');
  expect(document.activeElement).toBe(field);
  await user.keyboard('{Control>}{Enter}{/Control}');

  expect(await getAlertText()).toContain('closed');
  expect(server.requests('workspaceTaskSay')).toEqual([{ id: 'a', text: 'Yes.' }]);
  expect(field.value).toBe('Yes.');
});

test('after a reply, the focus is on the next Task that needs the user', async () => {
  server.on('workspaceTaskSay', () => server.put(createTask('a', working)));
  await openPage('/', createTask('a', waiting), createTask('b', { ...waiting, stoppedAt: 2 }));

  await user.keyboard('jr');
  await fillField('Message Codex', 'Yes.');
  await user.keyboard('{Control>}{Enter}{/Control}');

  await expect.poll(() => document.activeElement?.textContent, { timeout: 20_000 }).toBe('Task b');
});

test('offline, the rows stay and are marked as possibly out of date', async () => {
  await openPage('/', createTask('a', waiting));
  await clickControl('Reply');
  await fillField('Message Codex', 'Yes.');

  server.state.up = false;
  server.disconnect();

  await screen.findByText(/may be out of date/);
  expect(screen.getByRole<HTMLButtonElement>('button', { name: 'Send' }).disabled).toBe(true);
});

test('a Task of an unreachable machine names it and the last contact, and offers no action', async () => {
  server.state.projects = [createProject({ machine: 'big' })];
  await openPage('/', createTask('a', { ...waiting, machine: 'big', unreachable: { lastContactAt: Date.now() } }));

  const row = await findRow('Unreachable');

  expect(row.textContent).toContain('shop@bigbig is unreachable. Last contact: just now');
  expect(within(row).queryByRole('button')).toBeNull();
});

test('a closed Task keeps its row for a week if it has a result', async () => {
  const closed: Changes = { ...finished('passed'), state: 'CLOSED', phase: 'closed', stoppedAt: Date.now() };
  await openPage(
    '/',
    createTask('a', closed),
    createTask('b', { ...closed, stoppedAt: Date.now() - 8 * 24 * 60 * 60_000 }),
    createTask('c', { ...closed, result: null }),
  );

  const row = await findRow('Finished and closed');

  expect(row.textContent).toMatch(/Task a.*Limit logins Five a minute\./);
});

test('with no open Task, the inbox offers a new one', async () => {
  await openPage('/');

  await clickControl('New task', 'button', (await screen.findByText('No Task is open')).parentElement!);

  await screen.findByRole('dialog', { name: /New task/ });
});
