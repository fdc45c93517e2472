import { act, screen } from '@testing-library/react';
import { describe, expect, test, vi } from 'vitest';
import { AppError } from '#protocol/errors';
import { setPreferences } from '../../apps/web/shell/preferences.ts';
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
  getSidebar,
  user,
} from './support/page.tsx';
import {
  allowed,
  createClosedTask,
  createBlocker,
  createProject,
  refused,
  createTask,
  UUID,
} from './support/samples.ts';

const createRound = (status) =>
  ({
    id: 'round-1',
    status,
    delivery: 'submitted',
    interrupted: false,
    question: null,
    questionCount: 0,
    awaitsApproval: false,
    check: null,
  }) as const;

describe('New task', () => {
  test('submits the executor and the first request together, and shows the sandbox status', async () => {
    server.on('workspaceTaskCreate', () => createTask('n'));
    await openPage('/projects/shop');

    await clickControl('New task');
    await screen.findByText(/Antigravity runs its commands without a sandbox/);
    await user.selectOptions(screen.getByLabelText('Executor'), 'codex');
    screen.getByText('Codex runs its commands in a sandbox.');
    await fillField('First request', 'Add rate limits');
    await user.keyboard('{Control>}{Enter}{/Control}');

    await screen.findByRole('heading', { name: 'Task n' });
    expect(server.requests('workspaceTaskCreate')).toEqual([
      { project: 'shop', executor: 'codex', prompt: 'Add rate limits', worktree: false },
    ]);
  });

  test('preselects a worktree when another Task is open in the directory, except for an existing Conversation', async () => {
    await openPage('/tasks/a', createTask('a'));
    await clickControl('New task in shop');
    const worktree = screen.getByLabelText<HTMLInputElement>('Work in a new Git worktree');
    expect(worktree.checked).toBe(true);

    await fillField('Conversation UUID', UUID);

    expect(worktree.checked).toBe(false);
  });

  test("starts Custom Terminals with the Project's Custom Prompt", async () => {
    const customPrompt = { shared: 'Be brief.', terminal1: '', terminal2: 'Review.' };
    server.state.projects = [createProject({ customPrompt })];
    server.on('workspaceTaskCreate', () => createTask('n'));
    await openPage('/projects/shop');

    await clickControl('New task');
    await clickControl(/Custom Terminals/, 'radio');
    await fillField('Command of terminal 2', 'npm run dev');
    await clickControl('Start');

    await waitForDialogToClose();
    expect(server.requests('workspaceTaskCreate')).toEqual([
      { project: 'shop', custom: ['', 'npm run dev'], customPrompt, worktree: false },
    ]);
  });

  test('keeps the request draft after an error or a dismissal, until a Task is created', async () => {
    server.on('workspaceTaskCreate', () => new AppError('AGENT_NOT_FOUND', 'agy is not on PATH.'));
    await openPage('/projects/shop');

    await clickControl('New task');
    await fillField('First request', 'A long request');
    await clickControl('Start');

    expect(await getAlertText()).toBe('agy is not on PATH. Install it, or set its command in Settings.');
    expect(screen.getByLabelText<HTMLInputElement>('First request').value).toBe('A long request');

    server.on('workspaceTaskCreate', () => createTask('n'));
    await user.keyboard('{Escape}');
    await clickControl('New task');
    await clickControl('Start');
    await screen.findByRole('heading', { name: 'Task n' });
    expect(server.requests('workspaceTaskCreate')[1]).toMatchObject({ prompt: 'A long request' });

    await clickControl('New task in shop');
    expect(screen.getByLabelText<HTMLInputElement>('First request').value).toBe('');
  });

  test('does not navigate after its dialog was dismissed', async () => {
    const reply = server.hold('workspaceTaskCreate');
    await openPage('/tasks/a', createTask('a'));
    await clickControl('New task in shop');
    await clickControl('Start');
    await user.keyboard('{Escape}');
    await clickControl('Task a');

    reply(createTask('n'));
    await waitUntilIdle();

    expect(location.pathname).toBe('/tasks/a');
    expect((await findDialog()).textContent).toContain('Rename Task');
  });
});

describe('the header', () => {
  test('requires confirmation for Close, and closes the dialog on a switch of Task', async () => {
    server.on('workspaceTaskClose', ({ id }) => server.put(createClosedTask(id!)));
    await openPage('/tasks/a', createTask('a'), createTask('b'));
    await clickControl('Close Task');
    navigateTo('/tasks/b');
    await waitForDialogToClose();

    await clickControl('Close Task');
    await clickControl('Close');

    await screen.findByRole('button', { name: 'Reopen' });
    expect(server.requests('workspaceTaskClose')).toEqual([{ id: 'b' }]);
  });

  test('shows the blocker, with a button instead of the CLI command', async () => {
    const reply = server.hold('workspaceTaskTell');
    await openPage(
      '/tasks/a',
      createTask('a', {
        round: createRound('WORKING'),
        concerns: [createBlocker('roundInterrupted')],
        allows: ['tell'],
      }),
    );

    screen.getByRole('button', { name: 'The executor ended in the middle of round-1.' });
    await user.dblClick(screen.getByRole('button', { name: 'Tell Codex' }));
    reply(new AppError('NOTHING_TO_TELL'));

    expect(await getAlertText()).toContain('No round waits for this agent.');
    await waitUntilIdle();
    expect(server.requests('workspaceTaskTell')).toHaveLength(1);
  });

  test('shows a queued delivery with its text and only its allowed actions', async () => {
    const waitsFor = createBlocker('waitsForDraft', { slot: 'planner', delivery: 'd1' });
    const actions = { sendNow: refused, withdraw: allowed, resend: refused };
    const delivery = {
      id: 'd1',
      slot: 'planner',
      kind: 'message',
      state: 'queued',
      since: 0,
      round: null,
      uncertainty: null,
    } as const;
    server.on('deliveryText', () => ({ text: '<b>Also the docs</b>' }));
    server.on('deliveryWithdraw', () => server.put(createTask('a')));
    await openPage(
      '/tasks/a',
      createTask('a', { concerns: [waitsFor], deliveries: [{ ...delivery, waitsFor, actions }] }),
    );

    await clickControl('Deliveries: 1 waiting');
    await clickControl('Show text');
    await screen.findByText('<b>Also the docs</b>');
    expect(screen.queryByRole('button', { name: 'Send now' })).toBeNull();
    await clickControl('Withdraw');

    await waitForDialogToClose();
    expect(server.requests('deliveryWithdraw')).toEqual([{ id: 'a', delivery: 'd1' }]);
  });

  test("copies the Conversation's UUID and the command that resumes it", async () => {
    await openPage('/tasks/a', createTask('a'));
    const copy = vi.fn(async () => {});
    Object.defineProperty(navigator, 'clipboard', { value: { writeText: copy }, configurable: true });

    await clickControl('Conversation saved');
    await clickControl('Copy the UUID');
    await clickControl('Copy the resume command');

    expect(copy.mock.calls).toEqual([[UUID], [`codex resume ${UUID}`]]);
  });
});

test('a Timeline event that comes while the Timeline is loading is not missed', async () => {
  const created = { sequence: 1, at: 0, type: 'created', by: 'user' } as const;
  const reply = server.hold('workspaceTaskTimeline');
  setPreferences({ panelOpen: true, panelTab: 'timeline' });
  await openPage('/tasks/a', createTask('a'));
  await expect.poll(() => server.requests('workspaceTaskTimeline'), { timeout: 20_000 }).toHaveLength(1);

  server.on('workspaceTaskTimeline', () => ({
    items: [{ ...created, sequence: 2, type: 'paused' }, created],
    next: null,
  }));
  server.put(createTask('a', { paused: 'byUser' }), true);
  await screen.findByText('Paused');
  reply({ items: [created], next: null });

  await screen.findByText('Deliveries paused');
});

describe('attention', () => {
  function allowNotifications() {
    const notifications: string[][] = [];
    class Notification {
      static permission = 'granted';
      constructor(title, { body }) {
        notifications.push([title, body]);
      }
    }
    vi.stubGlobal('Notification', Notification);
    return notifications;
  }
  const createBlockedTask = (id: string) =>
    createTask(id, { concerns: [createBlocker('permission', { slot: 'executor' })] });

  test('a blocked agent marks the sidebar and the document title, and notifies once unless its Task is focused', async () => {
    const notifications = allowNotifications();
    vi.spyOn(document, 'hasFocus').mockReturnValue(true);
    setPreferences({ notifications: true });
    await openPage('/tasks/a', createTask('a'), createTask('b'));

    server.put(createBlockedTask('b'));
    server.put(createBlockedTask('b'));
    server.put(createBlockedTask('a'));

    await expect.poll(() => document.title, { timeout: 20_000 }).toBe('(2) Task a · Tandem');
    expect(getSidebar().getAllByText('Needs you')).toHaveLength(2);
    expect(notifications).toEqual([['Task b', 'Antigravity is asking for your permission.']]);
  });

  test('an approved round is marked until it is seen, and the end of a round does not notify', async () => {
    const notifications = allowNotifications();
    const hasFocus = vi.spyOn(document, 'hasFocus').mockReturnValue(false);
    await openPage('/tasks/a', createTask('a'));

    server.put(createTask('a', { revision: 4, round: createRound('APPROVED') }));
    await getSidebar().findByText('Approved');
    expect(notifications).toEqual([]);

    hasFocus.mockReturnValue(true);
    act(() => void dispatchEvent(new Event('focus')));
    expect(getSidebar().queryByText('Approved')).toBeNull();

    hasFocus.mockReturnValue(false);
    act(() => setPreferences({ notifications: true }));
    server.put(createTask('a', { revision: 6, round: createRound('FAILED') }));
    await getSidebar().findByText('Round failed');
    expect(notifications).toEqual([]);
  });
});
