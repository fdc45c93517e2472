import type { Tandem } from './tandem.ts';

/** The events of `type` that the Sessions of `slot` sent to Task `id`, oldest first. */
export async function listSessionEvents(tandem: Tandem, id: string, slot: string, type: string) {
  const { items } = await tandem.api('workspaceTaskLog', { id, limit: 500 });
  return items
    .flatMap(({ event }) => (event.type === type && event.session.includes(`-${slot}-`) ? event : []))
    .reverse();
}
