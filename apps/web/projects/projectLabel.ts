import type { Project } from '#protocol/project';

/** `shop`, or `shop@big` for a Project on another machine. */
export const getProjectLabel = ({ name, machine }: Pick<Project, 'name'> & { machine?: string | null }): string =>
  machine ? `${name}@${machine}` : name;

export function findProjectLabel(projects: Project[], id: string): string | undefined {
  const project = projects.find((each) => each.id === id);
  return project && getProjectLabel(project);
}
