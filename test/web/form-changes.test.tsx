import { screen } from '@testing-library/react';
import { expect, test } from 'vitest';
import type { Project } from '#protocol/project';
import {
  clickControl,
  fillField,
  waitForDialogToClose,
  openPage,
  server,
  waitUntilIdle,
  user,
} from './support/page.tsx';
import { createProject } from './support/samples.ts';

const check = { command: 'npm test', sandboxed: false, timeoutSeconds: 90 };

function pushProject(changes: Partial<Project>) {
  server.state.projects = [createProject({ ...server.state.projects[0], ...changes })];
  server.send({ type: 'projects', projects: server.state.projects });
  return server.state.projects[0];
}

test('Project forms save only changed fields, and preserve concurrent changes', async () => {
  server.on('projectUpdate', (changes) => pushProject(changes));
  await openPage('/projects/shop/settings');
  await fillField('Setup command for new worktrees', 'npm ci');
  pushProject({ check, customPrompt: { shared: '', terminal1: 'Plan.', terminal2: '' } });
  await screen.findByDisplayValue('npm test');

  await clickControl('Save');
  await waitUntilIdle();
  expect(server.requests('projectUpdate')).toEqual([{ id: 'shop', setup: 'npm ci' }]);

  await fillField('Check command', 'make test');
  pushProject({ check: { ...check, timeoutSeconds: 45 }, setup: 'make' });
  await screen.findByDisplayValue('45');
  await clickControl('Save');
  await user.type(screen.getByLabelText('For both terminals'), 'Be brief.');
  await clickControl('Save the prompt');
  await waitUntilIdle();

  expect(server.state.projects[0]).toMatchObject({
    check: { command: 'make test', sandboxed: false, timeoutSeconds: 45 },
    setup: 'make',
    customPrompt: { shared: 'Be brief.', terminal1: 'Plan.' },
  });
});

test("an agent's dialog keeps the fields and variables that were edited in config.json meanwhile", async () => {
  server.state.settings.agents = { antigravity: { env: { KEPT: '1', REMOVED: '1', EDITED: '1' } } };
  await openPage('/settings');
  await clickControl('Edit Antigravity');
  server.state.settings.agents = {
    antigravity: { args: ['--sandbox'], env: { KEPT: '2', REMOVED: '1', EDITED: '1', ADDED: '1' } },
  };

  await fillField('Command', 'agy-proxy');
  await fillField('Environment', 'KEPT=1\nEDITED=3');
  await clickControl('Save');
  await waitForDialogToClose();

  expect(server.state.settings.agents).toEqual({
    antigravity: { command: 'agy-proxy', args: ['--sandbox'], env: { KEPT: '2', EDITED: '3', ADDED: '1' } },
  });
});
