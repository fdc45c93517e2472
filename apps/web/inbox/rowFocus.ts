/** Keyboard navigation in the inbox. The current row is the one that holds the focus. */
import { useEffect } from 'react';
import { getKeyCharacter } from '../terminal/keys.ts';

const listRows = () => [...document.querySelectorAll<HTMLElement>('.inbox-row')];
const getCurrentRow = () => document.activeElement?.closest<HTMLElement>('.inbox-row');
const getRowLink = (row: Element | undefined) => row?.querySelector<HTMLElement>('.inbox-title');
const findRow = (taskId: string) => listRows().find(({ dataset }) => dataset.task === taskId);

export const focusRow = (taskId: string) => getRowLink(findRow(taskId))?.focus();

/** The id of the Task below `taskId` in its section, or else above it, or else `taskId`. */
export function getAdjacentTaskId(taskId: string): string {
  const row = findRow(taskId);
  const sibling = row?.nextElementSibling ?? row?.previousElementSibling;
  return sibling instanceof HTMLElement ? (sibling.dataset.task ?? taskId) : taskId;
}

function moveFocus(step: 1 | -1): void {
  const rows = listRows();
  const current = getCurrentRow();
  getRowLink(rows[current ? rows.indexOf(current) + step : 0])?.focus();
}

const clickInCurrentRow = (selector: string) => getCurrentRow()?.querySelector<HTMLElement>(selector)?.click();

const keyHandlers: Partial<Record<string, () => void>> = {
  j: () => moveFocus(1),
  k: () => moveFocus(-1),
  arrowdown: () => moveFocus(1),
  arrowup: () => moveFocus(-1),
  a: () => clickInCurrentRow('.inbox-action :is(button, a)'),
  r: () => clickInCurrentRow('[data-reply]'),
};

function handleKeyDown(event: KeyboardEvent): void {
  const { target, key, ctrlKey, metaKey, altKey, shiftKey } = event;
  const isOwnedElsewhere =
    target instanceof Element && target.closest('input, textarea, select, [role="dialog"], [role="menu"], .sidebar');
  if (isOwnedElsewhere || ctrlKey || metaKey || altKey || shiftKey) return;
  const handler = keyHandlers[(key.startsWith('Arrow') ? key : (getKeyCharacter(event) ?? '')).toLowerCase()];
  if (!handler) return;
  event.preventDefault();
  handler();
}

export function useInboxKeys(): void {
  useEffect(() => {
    addEventListener('keydown', handleKeyDown);
    return () => removeEventListener('keydown', handleKeyDown);
  }, []);
}
