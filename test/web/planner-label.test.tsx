import { screen } from '@testing-library/react';
import { expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import { setPreferences } from '../../apps/web/shell/preferences.ts';
import { clickControl, getAlertText, openPage, server } from './support/page.tsx';
import { createBlocker, createClosedTask, createTask } from './support/samples.ts';

const planner = { label: 'Navigator', resumeCommand: 'navigator continue', homeVariable: 'NAVIGATOR_HOME' };

test("a blocker and its button name the Task's planner", async () => {
  const concerns = [createBlocker('roundUnreviewed')];
  const round = {
    id: 'round-1',
    status: 'DONE',
    delivery: 'submitted',
    interrupted: false,
    question: null,
    questionCount: 0,
    awaitsApproval: false,
    check: null,
  };
  await openPage('/tasks/a', createTask('a', { planner, round, concerns, allows: ['tell'] }));

  expect(screen.getByRole('button', { name: 'round-1 is done, and Navigator is not reviewing it.' })).toBeTruthy();
  expect(screen.getByRole('button', { name: 'Tell Navigator' })).toBeTruthy();
});

test.each([
  ['en', planner, 'Reopen', 'Navigator has no record of that Conversation. Check NAVIGATOR_HOME and'],
  ['zh-CN', planner, '重新打开', 'Navigator 没有该对话的记录。请检查 NAVIGATOR_HOME 后'],
  ['en', null, 'Reopen', "The planner has no record of that Conversation. Check the planner's home directory and"],
  ['zh-CN', null, '重新打开', '规划者没有该对话的记录。请检查规划者的主目录后'],
])('an error in %s names the planner %o', async (language, taskPlanner, buttonName, expected) => {
  server.on('workspaceTaskResume', () => new AppError('CONVERSATION_NOT_FOUND'));
  setPreferences({ language });
  await openPage('/tasks/a', createClosedTask('a', { planner: taskPlanner }));
  await clickControl(buttonName);

  expect(await getAlertText()).toContain(expected);
});
