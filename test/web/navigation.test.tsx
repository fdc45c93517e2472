import { screen, within } from '@testing-library/react';
import { expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import {
  getAlertText,
  clickControl,
  findDialog,
  fillField,
  waitForDialogToClose,
  openPage,
  server,
  waitUntilIdle,
  renderPage,
  getSidebar,
  user,
} from './support/page.tsx';
import { agents, createClosedTask, createProject, createTask } from './support/samples.ts';

test("shows the first-run page and each planner's install command when there is no Project", async () => {
  server.state.projects = [];
  const codex = { ...agents[0]!, installed: false };
  const claude = { ...codex, name: 'claude', adapter: 'claude', installCommand: 'npm install -g claude' } as const;
  server.on('agentList', () => ({ agents: [codex, claude], defaultPlanner: 'codex', defaultExecutor: null }));

  await openPage('/');

  screen.getByRole('button', { name: 'Add your first Project' });
  await screen.findByText('npm install -g @openai/codex');
  screen.getByText('npm install -g claude');
});

test('resolves a Task id prefix in the URL, and reports a deleted Task', async () => {
  await openPage('/tasks/ab', createClosedTask('abc'));
  expect(location.pathname).toBe('/tasks/abc');

  server.send({ type: 'taskDeleted', id: 'abc' });

  await screen.findByText('Task not found');
});

test('closed Tasks are fetched a page at a time', async () => {
  const tasks = Array.from({ length: 12 }, (_, index) => createClosedTask(`t${index}`, { position: index + 1 }));
  await openPage('/settings', ...tasks);
  await getSidebar().findByText('Task t11');
  expect(getSidebar().getAllByText(/^Task t/)).toHaveLength(8);

  await clickControl('Show more');

  await getSidebar().findByText('Task t0');
  expect(getSidebar().queryByText('Show more')).toBeNull();
});

test('a late list response neither overwrites a newer push nor restores a deleted Task', async () => {
  const page = { items: [createClosedTask('a'), createClosedTask('b')], next: null };
  const reply = server.hold('workspaceTaskList');
  await openPage('/settings');
  server.send({ type: 'taskDeleted', id: 'b' });
  server.put(createTask('a', { title: 'Renamed' }));
  await getSidebar().findByText('Renamed');

  reply(page);
  await waitUntilIdle();

  getSidebar().getByText('Renamed');
  expect(getSidebar().queryByText(/Task [ab]/)).toBeNull();
});

test('a stale search response does not replace a newer one', async () => {
  await openPage('/tasks/a', createTask('a'));
  const reply = server.hold('workspaceTaskList');
  await fillField('Search Tasks', 'log');
  await expect.poll(() => server.requests('workspaceTaskList').at(-1)?.search, { timeout: 20_000 }).toBe('log');
  server.on('workspaceTaskList', () => ({ items: [createClosedTask('b', { title: 'Fix login' })], next: null }));
  await user.paste('in');
  await getSidebar().findByText('Fix login');

  reply({ items: [createClosedTask('c', { title: 'Rotate logs' })], next: null });
  await waitUntilIdle();

  getSidebar().getByText('Fix login');
  expect(getSidebar().queryByText('Rotate logs')).toBeNull();
});

test('a list that fails to load shows the error and a retry button', async () => {
  server.on('workspaceTaskList', () => new AppError('INTERNAL'));
  await openPage('/projects/shop/archived');
  await screen.findByText(/did not expect/);

  server.on('workspaceTaskList', () => ({ items: [], next: null }));
  await clickControl('Try again');

  await screen.findByText('Nothing is archived');
});

test('a Project whose directory is missing is shown as unavailable, and offers no new Task', async () => {
  server.state.projects = [createProject({ available: false })];
  server.put(createClosedTask('a'));
  renderPage('/projects/shop');

  await screen.findByText(/The folder \/code\/shop is gone/);
  getSidebar().getByRole('img', { name: 'Unavailable' });
  expect(screen.queryByRole('button', { name: /New task/ })).toBeNull();
});

test('rejects a directory that is not a repository, and keeps the path in the dialog', async () => {
  server.on('folderList', ({ path }) => ({ path: path!, parent: null, folders: [], truncated: false }));
  server.on('projectOpen', () => new AppError('NOT_A_REPOSITORY'));
  await openPage('/projects/shop');

  await clickControl('Add a Project');
  await fillField('Folder', '  ~/笔记 ');
  await clickControl('Add Project');

  expect(await getAlertText()).toContain('Run “git init” there');
  expect(server.requests('projectOpen')).toEqual([{ path: '~/笔记' }]);
  expect(screen.getByLabelText<HTMLInputElement>('Folder').value).toBe('  ~/笔记 ');
});

test("Close all requires confirmation, and lists only that Project's open Tasks", async () => {
  server.on('projectCloseAll', () => ({ tasks: [] }));
  server.state.projects.push(createProject({ id: 'blog', name: 'blog' }));
  await openPage('/tasks/a', createTask('a'), createClosedTask('b'), createTask('c', { projectId: 'blog' }));

  await clickControl('Close all in shop');
  expect(
    within(await findDialog())
      .getAllByRole('listitem')
      .map((item) => item.textContent),
  ).toEqual(['Task a']);
  expect(server.requests('projectCloseAll')).toEqual([]);

  await clickControl('Close all');
  await waitForDialogToClose();
  expect(server.requests('projectCloseAll')).toEqual([{ id: 'shop' }]);
});

test('orphans, unreadable Tasks and a host of another version each get a notice', async () => {
  await openPage('/projects/shop');
  server.on('orphanScreen', () => ({ text: 'rm -i: remove file?' }));
  server.on('orphanEnd', () => server.state.info);

  server.send({
    type: 'server',
    server: {
      ...server.state.info,
      host: { state: 'incompatible', pid: 2 },
      orphans: [{ sessionId: 'stray', cwd: '/code/shop', pid: 7 }],
      unreadable: [{ id: 'x', title: 'Broken', projectId: 'shop' }],
    },
  });

  await screen.findByText(/another version of Tandem/);
  screen.getByText(/“Broken”: This Task's record can't be read/);
  await clickControl('Take a look');
  await screen.findByText('rm -i: remove file?');
  await clickControl('End it');
  await waitUntilIdle();
  expect(server.requests('orphanEnd')).toEqual([{ session: 'stray' }]);
});
