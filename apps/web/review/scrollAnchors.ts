import type { CodeViewReactOptions } from '@pierre/diffs/react';
import type { DiffScope } from '#protocol/review';
import { useView } from '../shell/view.ts';

/** The scroll position of each diff that was shown, by `getDiffKey`. It outlives a switch of tab, round or Task. */
export const scrollAnchors = new Map<string, CodeViewReactOptions<unknown, undefined>['initialScroll']>();

export const getDiffKey = (taskId: string, { round, part }: DiffScope) => `${taskId} ${round} ${part}`;

// A request to open the panel, such as a blocker's remedy, is about the controls above the diff.
useView.subscribe(({ panelRequests }, previous) => panelRequests !== previous.panelRequests && scrollAnchors.clear());
