import { act, cleanup, configure, render, screen, within } from '@testing-library/react';
import { userEvent } from '@testing-library/user-event';
import { afterEach, beforeEach, expect, vi } from 'vitest';
import { navigate } from 'wouter/use-browser-location';
import type { Task } from '#protocol/task';
import { queries } from '../../../apps/web/api/queries.ts';
import { saveToken } from '../../../apps/web/api/token.ts';
import { useWorkspace } from '../../../apps/web/api/workspace.ts';
import { recovery } from '../../../apps/web/recovery/recovery.ts';
import { App } from '../../../apps/web/shell/App.tsx';
import { usePreferences } from '../../../apps/web/shell/preferences.ts';
import { useView } from '../../../apps/web/shell/view.ts';
// Transforms the lazy module before the first test's timeout starts.
import '../../../apps/web/task/TaskPage.tsx';
import { useDialog } from '../../../apps/web/ui/dialogs.ts';
import { useToasts } from '../../../apps/web/ui/toasts.ts';
import { mockServer, TOKEN } from './server.ts';

// jsdom has no rendering or layout. The real terminal and the real layout are tested in Chromium.
vi.mock('../../../apps/web/terminal/Terminal.tsx', () => ({ Terminal: () => null }));
vi.mock('react-resizable-panels', () => {
  const Box = ({ children }) => children;
  const useRef = () => ({ current: null });
  return { Group: Box, Panel: Box, Separator: () => null, useGroupRef: useRef, usePanelRef: useRef };
});
vi.stubGlobal('matchMedia', () => Object.assign(new EventTarget(), { matches: false }));
vi.stubGlobal(
  'ResizeObserver',
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);
Element.prototype.scrollIntoView = () => {};

configure({ asyncUtilTimeout: 20_000, defaultHidden: true });

export let server: ReturnType<typeof mockServer>;
export const user = userEvent.setup({ delay: null, pointerEventsCheck: 0 });

const pendingResponses = new Set<Promise<unknown>>();

beforeEach(() => {
  server = mockServer();
  server.msw.listen({ onUnhandledRequest: 'error' });
  saveToken(TOKEN);

  const { fetch } = globalThis;
  vi.spyOn(globalThis, 'fetch').mockImplementation((...request) => {
    const response = fetch(...request);
    pendingResponses.add(response.then((answer) => answer.clone().text()).catch(() => {}));
    return response;
  });
});

afterEach(() => {
  cleanup();
  vi.restoreAllMocks();
  server.msw.close();
  pendingResponses.clear();
  queries.clear();
  recovery.send({ type: 'dismiss' });
  for (const store of [useWorkspace, usePreferences, useView, useDialog, useToasts])
    store.setState(store.getInitialState() as never, true);
  localStorage.clear();
  dispatchEvent(new StorageEvent('storage', { key: null }));
});

/**
 * Waits until the page has received and processed every response. Used to assert that a late response has no effect.
 */
export const waitUntilIdle = () =>
  act(async () => {
    await Promise.all(pendingResponses);
    await new Promise((resolve) => setTimeout(resolve));
  });

export function renderPage(route: string) {
  history.replaceState(null, '', route);
  render(<App />);
}

/** Stores `tasks` in the mock server, and renders the page at `route`. */
export async function openPage(route: string, ...tasks: Task[]) {
  for (const task of tasks) server.put(task);
  renderPage(route);
  await screen.findByRole('heading', { level: 1 });
}

export function navigateTo(route: string) {
  act(() => navigate(route));
}
export const clickControl = async (name: string | RegExp, role = 'button', parent = document.body) =>
  user.click(await within(parent).findByRole(role, { name }));

export const findDialog = () => screen.findByRole('dialog');
export const waitForDialogToClose = () => vi.waitFor(() => expect(screen.queryByRole('dialog')).toBeNull(), 20_000);
export const getAlertText = async () => (await screen.findByRole('alert')).textContent;
export const getSidebar = () => within(screen.getByRole('navigation'));

export async function fillField(label: string, text: string) {
  await user.clear(await screen.findByLabelText(label));
  await user.paste(text);
}
