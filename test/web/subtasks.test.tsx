import { screen, within } from '@testing-library/react';
import { expect, test } from 'vitest';
import type { Subtask } from '#protocol/task';
import {
  clickControl,
  fillField,
  findDialog,
  getSidebar,
  openPage,
  server,
  waitForDialogToClose,
} from './support/page.tsx';
import { createBlocker, createClosedTask, createSlot, createTask } from './support/samples.ts';

const createSubtask = (number: number, title: string, status: Subtask['status']): Subtask => ({
  id: `child-${number}`,
  name: `subtask-${number}`,
  title,
  status,
  executor: 'antigravity',
  round: `subtask-${number}.round-1`,
  needsUser: false,
  undone: false,
  failure: null,
});

function createTree() {
  const subtasks = [
    createSubtask(1, 'Invoices', 'integrated'),
    createSubtask(2, 'Refunds', 'reported'),
    createSubtask(3, 'Receipts', 'queued'),
  ];
  const child = {
    mode: 'subtask',
    parentId: 'a',
    planner: null,
    slots: { executor: createSlot('Antigravity') },
  } as const;
  return [
    createTask('a', { subtasks, phase: 'working' }),
    createClosedTask('child-1', {
      ...child,
      title: 'Invoices',
      diffSize: { fileCount: 2, additions: 7, deletions: 0 },
    }),
    createTask('child-2', { ...child, title: 'Refunds', concerns: [createBlocker('permission')] }),
  ] as const;
}

test('open subtasks are listed under their parent, and have no row or mark of their own', async () => {
  await openPage('/', ...createTree());

  const row = await within(await screen.findByRole('region', { name: 'Working' })).findByRole('listitem');
  expect(row.textContent).toContain('1 of 3 subtasks integrated');
  screen.getByText('Nothing needs you.');
  expect(document.title).toBe('Tandem');
  expect(getSidebar().getByRole('list', { name: 'Subtasks of Task a' }).textContent).toBe('RefundsReceipts');
  expect(getSidebar().getAllByText('Refunds')).toHaveLength(1);
});

test("a subtask's question is answered in its parent's row of the inbox", async () => {
  const [parent, , child] = createTree();
  const question = { question: 'Which currency?', questionCount: 1, awaitsApproval: false, check: null };
  const round = { id: 'round-1', status: 'WORKING', delivery: 'submitted', interrupted: false, ...question } as const;
  server.on('roundAnswer', () => child);
  await openPage(
    '/',
    { ...parent, phase: 'blocked', concerns: [createBlocker('subtaskNeedsUser', { subtask: child.id })] },
    { ...child, round, concerns: [createBlocker('questionUnanswered', { slot: 'executor' })] },
  );

  await screen.findByText(/^Refunds · Antigravity asked a question/);
  await clickControl('Answer');
  await fillField('Your answer', 'Euro.');
  await clickControl('Send');

  await expect
    .poll(() => server.requests('roundAnswer'), { timeout: 20_000 })
    .toEqual([{ id: child.id, round: 'round-1', question: 1, text: 'Euro.' }]);
});

test("the board shows a closed subtask's diff, and sends decisions to the parent", async () => {
  const tree = createTree();
  server.on('roundList', () => ({ items: [], next: null }));
  server.on('roundReview', () => tree[0]);
  server.on('roundCancel', () => tree[0]);
  await openPage('/tasks/a', ...tree);
  await clickControl('Subtasks 1/3');
  const findRow = (name: string) => screen.findByRole('listitem', { name });

  await within(await findRow('Invoices')).findByText('+7');
  await clickControl('Approve', 'button', await findRow('Refunds'));
  await clickControl('Approve', 'button', await findDialog());
  await waitForDialogToClose();
  await clickControl('Cancel subtask', 'button', await findRow('Receipts'));
  await clickControl('Cancel round', 'button', await findDialog());
  await waitForDialogToClose();

  expect(server.requests('roundReview')).toMatchObject([{ id: 'a', round: 'subtask-2.round-1', verdict: 'approved' }]);
  expect(server.requests('roundCancel')).toMatchObject([{ id: 'a', round: 'subtask-3.round-1' }]);
});

test('the board sends a rejected subtask another round', async () => {
  const [parent, ...children] = createTree();
  const failure = { code: 'INTEGRATION_CONFLICT', detail: 'a.txt' } as const;
  const subtasks = [{ ...createSubtask(2, 'Refunds', 'rejected'), failure }];
  server.on('roundReview', () => parent);
  await openPage('/tasks/b', { ...parent, id: 'b', subtasks }, ...children);
  await clickControl('Subtasks 0/1');

  await clickControl('Send another round', 'button', await screen.findByRole('listitem', { name: 'Refunds' }));
  await fillField('Instruction', 'Keep both.');
  await clickControl('Send another round', 'button', await findDialog());
  await waitForDialogToClose();

  expect(server.requests('roundReview')).toMatchObject([
    { id: 'b', round: 'subtask-2.round-1', verdict: 'changes-requested', summary: 'Keep both.' },
  ]);
});

test("a subtask's page has one terminal, its status, and a link to its parent", async () => {
  await openPage('/tasks/child-2', ...createTree());

  expect(screen.getAllByRole('region', { name: / · / })).toHaveLength(1);
  expect(screen.getByRole('status', { name: 'Subtask status' }).textContent).toBe('In review');
  await clickControl('Task a', 'link', screen.getByRole('main'));
  expect(location.pathname).toBe('/tasks/a');
});
