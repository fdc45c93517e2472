import { useRoute } from 'wouter';
import { useShallow } from 'zustand/react/shallow';
import { useProject, useWorkspace } from '../api/workspace.ts';

/** The Task and the Project of the current route. */
export function useRouteEntities() {
  const [, taskRoute] = useRoute('/tasks/:id');
  const [, projectRoute] = useRoute('/projects/:id/:tab?');
  const task = useWorkspace(({ tasks }) => (taskRoute ? tasks.get(taskRoute.id) : undefined));
  return { task, project: useProject(task?.projectId ?? projectRoute?.id) };
}

/** The planner of the current route's Task, or of its parent. Its identity is stable while the Task's other fields change. */
export function useRoutePlanner() {
  const [, taskRoute] = useRoute('/tasks/:id');
  return useWorkspace(
    useShallow(({ tasks }) => {
      const task = taskRoute && tasks.get(taskRoute.id);
      return (task?.parentId ? tasks.get(task.parentId) : task)?.planner ?? null;
    }),
  );
}
