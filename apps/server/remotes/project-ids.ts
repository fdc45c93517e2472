/** A Project's id derives from its path, so that of a remote Project is qualified with its machine's name. */
export const qualifyProjectId = (id: string, machine: string): string => `${id}@${machine}`;

/** Returns undefined for a local Project's id, and for a path. */
export function parseProjectId(value: unknown): { id: string; machine: string } | undefined {
  const [, id, machine] = (typeof value === 'string' && /^([\da-f]{12})@([\w.-]+)$/.exec(value)) || [];
  return id && machine ? { id, machine } : undefined;
}
