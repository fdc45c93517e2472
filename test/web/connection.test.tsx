import { screen } from '@testing-library/react';
import { expect, test, vi } from 'vitest';
import { AppError } from '#protocol/errors';
import { saveToken, readToken } from '../../apps/web/api/token.ts';
import { openPage, server, renderPage, getSidebar } from './support/page.tsx';
import { createClosedTask, createTask } from './support/samples.ts';
import { TOKEN } from './support/server.ts';

test('exchanges a login code for the token, and removes it from the URL', async () => {
  localStorage.clear();
  server.on('login', () => ({ token: TOKEN }));

  await openPage('/tasks/a#code=once', createTask('a'));

  expect(server.requests('login')).toEqual([{ code: 'once' }]);
  expect(readToken()).toBe(TOKEN);
  expect(location.href).toBe(`${location.origin}/tasks/a`);
  expect(document.cookie).toBe('');
});

test('opens with a consumed login code if a token is stored', async () => {
  server.on('login', () => new AppError('UNAUTHORIZED'));

  await openPage('/tasks/a#code=used', createTask('a'));

  expect(location.hash).toBe('');
});

test('explains a consumed login code, and connects after a login in another tab', async () => {
  localStorage.clear();
  server.on('login', () => new AppError('UNAUTHORIZED'));
  renderPage('/#code=used');
  await screen.findByText(/missing, wrong or used up. Run “tandem” for a new link/);

  saveToken(TOKEN);

  await screen.findByRole('navigation');
});

test('keeps a login code until the server is reachable', async () => {
  localStorage.clear();
  server.on('login', () => ({ token: TOKEN }));
  server.state.up = false;
  renderPage('/#code=once');
  await screen.findByText('Tandem is not answering');

  server.state.up = true;

  await screen.findByRole('navigation');
});

test('keeps the workspace rendered while disconnected, and refreshes it on reconnect', async () => {
  await openPage('/tasks/a', createTask('a'), createClosedTask('b'));
  await getSidebar().findByText('Task b');

  server.state.up = false;
  server.disconnect();
  await screen.findByText(/Reconnecting/);
  screen.getByRole('heading', { name: 'Task a' });

  server.put(createClosedTask('a'));
  server.state.tasks.delete('b');
  server.state.up = true;

  await screen.findByRole('button', { name: 'Reopen' });
  expect(screen.queryByText(/Reconnecting/)).toBeNull();
  expect(getSidebar().queryByText('Task b')).toBeNull();
});

test('hides the workspace after the token is rotated', async () => {
  await openPage('/tasks/a', createTask('a'));

  server.state.token = 'another';
  server.disconnect();

  await screen.findByText('Open Tandem with its link');
  expect(screen.queryByText('Task a')).toBeNull();
});

test('reports a rejected origin', async () => {
  server.on('serverGet', () => new AppError('FOREIGN_ORIGIN'));
  await openPage('/tasks/a', createTask('a'));

  server.disconnect();

  await vi.waitFor(() => screen.getByText(/add the origin to “origins”/), 20_000);
});
