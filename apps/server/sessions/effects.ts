/** The effects that launch and stop Sessions in the Session Host. */
import { findActor, isInState } from '#machines/engine/system';
import type { LaunchResult } from '#protocol/host';
import { getErrorMessage, AppError } from '#protocol/errors';
import { listAdapters } from '../agents/catalog.ts';
import { createText } from '../database/text-repository.ts';
import { HostLostError, HostVersionError } from '../host/connection.ts';
import type { EffectCall, EffectHandlers } from '../runtime/effects.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Launcher } from './launcher.ts';
import type { Supervisor } from './supervisor.ts';

interface Dependencies {
  runtime: Runtime;
  supervisor: Supervisor;
  launcher: Launcher;
}

function getFailureReason(error: unknown): string {
  if (error instanceof HostVersionError) return new AppError('HOST_INCOMPATIBLE').message;
  return getErrorMessage(error);
}

/** Retries `request` once after a `HostLostError`, on a new host. `request` must be idempotent. */
const retryOnceIfHostLost = <Result>(request: () => Promise<Result>): Promise<Result> =>
  request().catch((error: unknown) => (error instanceof HostLostError ? request() : Promise.reject(error)));

export function createSessionEffects({
  runtime,
  supervisor,
  launcher,
}: Dependencies): Pick<EffectHandlers, 'launch' | 'stop'> {
  const { host } = supervisor;
  const launchGates = new Map(listAdapters().map(([name, adapter]) => [name, adapter.createLaunchGate?.(host)]));

  async function launch({ task, effect }: EffectCall<'launch'>): Promise<LaunchResult | undefined> {
    const isStillLaunching = () => {
      const actor = findActor(runtime.get(task.id).system, `session:${effect.session}`);
      return actor !== undefined && isInState(actor, 'launching');
    };
    if (!isStillLaunching()) return undefined;
    // A database that was restored from a backup reuses generation numbers that the host has already run.
    if (await host.readScreen(effect.session)) {
      return { outcome: 'failed', reason: "An earlier terminal had this Session's id. The next attempt gets another." };
    }
    const request = await launcher.prepare(task, effect, (await host.start()).logPort);
    // Checked in the same tick as the request, so that a stop that was committed first always prevents the launch.
    const start = async () => (isStillLaunching() ? host.launch(request) : undefined);
    const gate = launchGates.get(supervisor.getProfile(effect.session).agent?.adapter ?? '');
    return gate ? gate.launch(request, start) : start();
  }

  return {
    async launch(call) {
      const { session } = call.effect;
      const plannerContext = launcher.getRoleContext(call.task, call.effect);
      const result = await retryOnceIfHostLost(() => launch(call)).catch((error: unknown): LaunchResult => ({
        outcome: 'failed',
        reason: getFailureReason(error),
      }));

      if (result?.outcome === 'started') {
        await call.commitResult(
          supervisor.createStartedEvent(session, result.pid),
          undefined,
          plannerContext && { plannerContext, hasImportedRole: undefined },
        );
        await supervisor.refreshScreen(session);
      } else if (result?.outcome === 'failed') {
        const reason = createText(result.reason);
        await call.commitResult({ type: 'session.failed', session, text: reason.id }, reason);
        await supervisor.release(session);
      } else if (result?.outcome === 'lost') {
        await call.commitResult({ type: 'session.lost', session });
      }
    },

    async stop({ effect: { session }, commitResult }) {
      await retryOnceIfHostLost(() => host.stop(session));
      // The host's exit event arrives first. This event covers a Session that the host never ran.
      await commitResult({ type: 'session.exited', session, code: null, signal: null });
      await supervisor.release(session);
    },
  };
}
