import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useView } from '../shell/view.ts';
import { selectSubtaskView } from '../subtasks/selectedView.ts';
import { showFailure } from '../ui/toasts.ts';

/** By Task id, the name of the selected tab. A Task without one has its panel hidden. It survives a reload. */
const useSelectedTabs = create<Partial<Record<string, string>>>()(
  persist(() => ({}), { name: 'tandem.shells', storage: createJSONStorage(() => sessionStorage) }),
);

export function selectTab({ id }: Task, name: string | undefined): void {
  useSelectedTabs.setState({ [id]: name });
  if (!name) return;
  useView.setState(({ maximised }) => ({ maximised: maximised === 'panel' ? null : maximised }));
  selectSubtaskView(id, undefined);
}

/** Undefined while the panel is hidden. If the selected shell is gone, the newest other one replaces it. */
export function useSelectedTab({ id, shells, run }: Task): string | undefined {
  const selected = useSelectedTabs((tabs) => tabs[id]);
  if (selected === undefined || selected === 'run' || shells.some(({ name }) => name === selected)) return selected;
  return shells.at(-1)?.name ?? run?.name;
}

/** Deduplicates a double click. */
const openingTaskIds = new Set<string>();

export function openShell(task: Task): void {
  if (openingTaskIds.has(task.id)) return;
  openingTaskIds.add(task.id);
  void api('shellOpen', { id: task.id })
    .then(({ name }) => selectTab(task, name), showFailure)
    .finally(() => openingTaskIds.delete(task.id));
}

/** Opens a shell if the panel has nothing to show. */
export function showShells(task: Task): void {
  const name = task.shells.at(-1)?.name ?? task.run?.name;
  if (name) selectTab(task, name);
  else openShell(task);
}

export const closeShell = ({ id }: Task, shell: string): void =>
  void api('shellClose', { id, shell }).catch(showFailure);

export const isRunActive = ({ run }: Task): boolean => run !== null && run.state !== 'ended' && run.state !== 'failed';

export function toggleRun(task: Task): void {
  if (!isRunActive(task)) selectTab(task, 'run');
  api(isRunActive(task) ? 'runStop' : 'runStart', { id: task.id }).catch(showFailure);
}
