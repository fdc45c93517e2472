import { screen } from '@testing-library/react';
import { expect, test } from 'vitest';
import { openPage } from './support/page.tsx';
import { createSlot, createTask } from './support/samples.ts';

test.each([
  [false, /waiting for the executor/],
  [true, /waiting for your approval/],
])('a planner whose call waits, with `awaitsApproval` %s, is shown as %s', async (awaitsApproval, expected) => {
  const slots = { planner: createSlot('Codex', { activity: 'waiting' }), executor: createSlot('Antigravity') };
  const round = {
    id: 'round-1',
    status: 'SENT',
    delivery: null,
    interrupted: false,
    question: null,
    questionCount: 0,
    awaitsApproval,
    check: null,
  };
  await openPage('/tasks/a', createTask('a', { slots, round }));
  expect(screen.getByText(expected)).toBeTruthy();
});
