/** The API representation of a Task's slots. */
import { listSessionDeliveries, isLive } from '#machines/selectors/derived-state';
import { selectActivity, selectAgentName, selectSession } from '#machines/selectors/task-state';
import { getPermission } from '#machines/selectors/permissions';
import { isCustomTerminal, type SlotName } from '#machines/vocabulary';
import type { Slot } from '#protocol/task';
import { getModelSelection, type StoredTask, type TaskMetadata } from '../database/task-repository.ts';
import type { ViewContext } from './context.ts';

/** A Custom Terminal's Custom Prompt: the shared part, then its own. Empty when there is none. */
export function getCustomPrompt({ custom }: TaskMetadata, slot: SlotName): string {
  if (!custom?.prompt || !isCustomTerminal(slot)) return '';
  return [custom.prompt.shared, custom.prompt[slot]].filter((part) => part.trim()).join('\n\n');
}

export function getAgentNames(
  context: ViewContext,
  { system, metadata }: StoredTask,
  slot: SlotName,
): { agent: string; label: string } {
  if (isCustomTerminal(slot)) {
    const line = metadata.custom?.[slot] ?? '';
    return { agent: line, label: line || 'Shell' };
  }
  const agent = selectAgentName(system, slot);
  return { agent, label: context.getAgentLabel(agent) };
}

export function buildSlotView(context: ViewContext, task: StoredTask, name: SlotName): Slot {
  const { system, derived, metadata } = task;
  const slot = derived.slots[name];
  const session = selectSession(system, name)?.context;
  const liveSession = isLive(slot) ? session : undefined;
  const names = getAgentNames(context, task, name);
  const { model = null, effort = null } = getModelSelection(metadata, name, names.agent);
  return {
    ...names,
    model,
    effort,
    state: slot.state ?? 'CLOSED',
    activity: selectActivity(derived, name),
    sessionId: session?.session ?? null,
    generation: slot.generation,
    pid: slot.process === 'running' || slot.process === 'stopping' ? (session?.pid ?? null) : null,
    reading: liveSession?.reading ?? null,
    exit: session?.exit ?? null,
    promptWaiting:
      liveSession !== undefined &&
      getCustomPrompt(metadata, name) !== '' &&
      listSessionDeliveries(derived, name).length === 0,
    markReady: getPermission(system, { type: 'markReady', slot: name }, derived),
  };
}
