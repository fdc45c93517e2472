import { create } from 'zustand';

export const subtaskViews = ['board', 'terminals'] as const;
type SubtaskView = (typeof subtaskViews)[number];

/** By Task id, the view of its subtasks that covers its own terminals. */
const useSelectedViews = create<Partial<Record<string, SubtaskView>>>(() => ({}));

export const useSubtaskView = (taskId: string) => useSelectedViews((views) => views[taskId]);

export const selectSubtaskView = (taskId: string, view: SubtaskView | undefined) =>
  useSelectedViews.setState({ [taskId]: view });
