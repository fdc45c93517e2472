import { findActor } from '#machines/engine/system';
import { AppError } from '#protocol/errors';
import type { TextRepository } from '../database/text-repository.ts';
import { definePlugin } from '../http/plugin.ts';
import type { ProjectService } from '../projects/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Supervisor } from '../sessions/supervisor.ts';
import { createEventSubmitters } from '../views/event-submitters.ts';
import type { TaskViews } from '../views/task-views.ts';
import { createDeliveryEffects } from './effects.ts';
import { getDeliveryText } from './text.ts';

interface Dependencies {
  runtime: Runtime;
  projects: ProjectService;
  supervisor: Supervisor;
  texts: TextRepository;
  views: TaskViews;
}

/** The prompts that are queued for an agent's terminal. */
export function createDeliveriesPlugin({ runtime, projects, supervisor, texts, views }: Dependencies) {
  const { submitEvent } = createEventSubmitters(runtime, views);

  return definePlugin({
    routes: {
      deliveryText({ id, delivery }) {
        const stored = runtime.resolve(id);
        const deliveryContext = findActor(stored.system, `delivery:${delivery}`)?.context;
        if (!deliveryContext) throw new AppError('DELIVERY_NOT_FOUND');
        return {
          text: getDeliveryText(
            stored,
            deliveryContext,
            supervisor.getProfile(stored.derived.slots[deliveryContext.slot].session),
            texts,
          ),
        };
      },
      deliverySendNow: ({ id, delivery }) => submitEvent(id, { type: 'sendNow', delivery }),
      deliveryWithdraw: ({ id, delivery }) => submitEvent(id, { type: 'withdraw', delivery }),
      deliveryResend: ({ id, delivery }) => submitEvent(id, { type: 'resend', delivery }),
    },
    effects: createDeliveryEffects(supervisor, texts, projects),
  });
}
