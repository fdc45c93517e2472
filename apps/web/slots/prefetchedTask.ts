import type { PointerEvent } from 'react';
import { create } from 'zustand';

/** A pointer that only crosses a row leaves within this delay. A click comes about 200 ms later. */
const HOVER_DELAY_MS = 80;

/** The id of the hovered Task, whose terminals are attached in the background. */
export const usePrefetchedTask = create<string | null>(() => null);

let hoverTimer: number | undefined;

function cancelPrefetch() {
  clearTimeout(hoverTimer);
  usePrefetchedTask.setState(null);
}

/** The handlers for a link to a Task. */
export const prefetchOnHover = (task: string) => ({
  onPointerEnter({ pointerType }: PointerEvent) {
    cancelPrefetch();
    // With touch, `pointerleave` fires before `click`.
    if (pointerType === 'mouse') hoverTimer = window.setTimeout(() => usePrefetchedTask.setState(task), HOVER_DELAY_MS);
  },
  onPointerLeave: cancelPrefetch,
});
