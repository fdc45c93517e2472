import { selectSession } from '#machines/selectors/task-state';
import { saveColors } from '#shared/node/terminal-colors';
import { AppError } from '#protocol/errors';
import type { ServerInfo } from '#protocol/workspace';
import type { StoredTask } from '../database/task-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { createEventSubmitters } from '../views/event-submitters.ts';
import { getCustomPrompt } from '../views/slot-views.ts';
import type { TaskViews } from '../views/task-views.ts';
import { createSessionEffects } from './effects.ts';
import type { Launcher } from './launcher.ts';
import { resolveSlotName } from './slot-name.ts';
import type { Supervisor } from './supervisor.ts';

interface Dependencies {
  dataDirectory: string;
  runtime: Runtime;
  supervisor: Supervisor;
  launcher: Launcher;
  views: TaskViews;
  getServerInfo: () => ServerInfo;
}

/** The terminals of the slots, and the orphaned Sessions that belong to no slot. */
export function createSessionsPlugin({
  dataDirectory,
  runtime,
  supervisor,
  launcher,
  views,
  getServerInfo,
}: Dependencies) {
  const { host } = supervisor;
  const { submitEvent, submitEventWithText } = createEventSubmitters(runtime, views);

  const findSessionId = (stored: StoredTask, slot: string) =>
    selectSession(stored.system, resolveSlotName(stored, slot))?.context.session;

  async function readScreenText(session: string | undefined) {
    const screen = session && (await host.readScreen(session));
    if (!screen) throw new AppError('SLOT_NOT_LIVE', 'That terminal is not running, and its last screen is gone.');
    return { text: screen.lines.join('\n').trimEnd() };
  }

  function requireOrphan(session: string): string {
    if (!supervisor.orphans.has(session))
      throw new AppError('SESSION_NOT_FOUND', `There is no orphaned Session ${session}.`);
    return session;
  }

  return definePlugin({
    routes: {
      terminalColorsSave(colors) {
        saveColors(dataDirectory, colors);
        return {};
      },
      slotScreen: ({ id, slot }) => readScreenText(findSessionId(runtime.resolve(id), slot)),
      async slotKeys({ id, slot, text }) {
        const session = findSessionId(runtime.resolve(id), slot);
        if (!session || !(await host.sendInput(session, text))) throw new AppError('SLOT_NOT_LIVE');
        return views.get(runtime.resolve(id));
      },
      slotMarkReady: ({ id, slot }) =>
        submitEvent(id, { type: 'markReady', slot: resolveSlotName(runtime.resolve(id), slot) }),
      slotPromptGet: ({ id, slot }) => ({
        text: getCustomPrompt(runtime.resolve(id).metadata, resolveSlotName(runtime.resolve(id), slot)),
      }),
      slotPromptSend({ id, slot: rawInput }) {
        const stored = runtime.resolve(id);
        const slot = resolveSlotName(stored, rawInput);
        const prompt = getCustomPrompt(stored.metadata, slot);
        if (!prompt) throw new AppError('INVALID_INPUT', 'That terminal has no Custom Prompt.');
        return submitEventWithText(id, prompt, (text) => ({ type: 'prompt', slot, text }));
      },

      orphanScreen: ({ session }) => readScreenText(requireOrphan(session)),
      async orphanEnd({ session }) {
        await host.stop(requireOrphan(session));
        return getServerInfo();
      },
      orphanDismiss({ session }) {
        supervisor.dismissOrphan(requireOrphan(session));
        return getServerInfo();
      },
    },
    effects: createSessionEffects({ runtime, supervisor, launcher }),
  });
}
