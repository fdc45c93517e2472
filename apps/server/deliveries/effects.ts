import { findActor, isInState } from '#machines/engine/system';
import type { ScreenClassification } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import { type TextRepository } from '../database/text-repository.ts';
import type { ProjectService } from '../projects/service.ts';
import type { EffectHandlers } from '../runtime/effects.ts';
import type { StateTracker } from '../sessions/state-tracker.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import { addBriefing } from './briefing.ts';
import { submitPrompt } from './prompt-submitter.ts';
import { getDeliveryText } from './text.ts';

/** The chart blocks deliveries while the title shows another Conversation. This covers a switch during typing. */
function classifyForDelivery(
  tracker: StateTracker,
  screen: Screen,
  conversationId: string | null,
): ScreenClassification {
  const titlePrefix = tracker.profile.adapter?.conversation?.parseTitle?.(screen.title) ?? '';
  const hasSwitched = conversationId !== null && !conversationId.startsWith(titlePrefix);
  return hasSwitched ? { kind: 'dialog', rule: 'another conversation' } : tracker.classifyScreen(screen);
}

export function createDeliveryEffects(
  supervisor: Supervisor,
  texts: TextRepository,
  projects: ProjectService,
): Pick<EffectHandlers, 'type'> {
  const { host } = supervisor;

  return {
    async type({ task, effect: { delivery, session, mode }, resumed, commitResult }) {
      if (resumed) return commitResult({ type: 'delivery.uncertain', delivery, because: 'serverRestarted' });

      const actor = findActor(task.system, `delivery:${delivery}`);
      if (!actor || !isInState(actor, 'typing')) return;
      const tracker = supervisor.getTracker(session);
      if (!tracker) return commitResult({ type: 'delivery.uncertain', delivery, because: 'sessionEnded' });
      const { profile } = tracker;
      const conversationId = actor.context.slot === 'planner' ? task.derived.conversation.id : null;
      const prompt = getDeliveryText(task, actor.context, profile, texts);
      const { text, metadata } = addBriefing(projects, task, actor.context, profile, prompt);

      const result = await submitPrompt({
        host,
        sessionId: session,
        adapter: profile.adapter,
        classifyScreen: (screen) => classifyForDelivery(tracker, screen, conversationId),
        text,
        mode,
        sessionDirectory: supervisor.getSessionDirectory(session),
      });

      // The chart needs the screen state after this submission before it starts the next delivery.
      await supervisor.refreshScreen(session).catch(() => undefined);
      if (result.outcome === 'uncertain')
        return commitResult({ type: 'delivery.uncertain', delivery, because: result.because });
      return commitResult(
        { type: `delivery.${result.outcome}`, delivery },
        undefined,
        result.outcome === 'submitted' ? metadata : undefined,
      );
    },
  };
}
