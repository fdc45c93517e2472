import type { Launch } from '#protocol/host';
import { getCodexHome } from './rollouts.ts';
import type { LaunchGate, ScreenSource, StartFunction } from '../adapter.ts';
import { codexRules } from './screens.ts';
import { classifyScreen } from '../classify-screen.ts';

/** Codex opens its databases within a second. The timeout keeps a hung process from blocking other launches. */
const DATABASE_OPEN_TIMEOUT_MS = 5000;

/**
 * When two Codex 0.163 processes start concurrently on a new or upgraded `CODEX_HOME`, both migrate its database and
 * one exits. Other launches therefore wait until the first launch in that directory has opened its databases.
 */
export class FirstLaunchGate implements LaunchGate {
  readonly #host: ScreenSource;
  readonly #initializationByHome = new Map<string, Promise<boolean>>();

  constructor(host: ScreenSource) {
    this.#host = host;
  }

  launch(launch: Launch, start: StartFunction): ReturnType<StartFunction> {
    const codexHomeDirectory = getCodexHome(launch.env, launch.cwd);
    const initialization = this.#initializationByHome.get(codexHomeDirectory);
    if (initialization) return initialization.then((isOpen) => (isOpen ? start() : this.launch(launch, start)));

    const launchPromise = start();
    this.#initializationByHome.set(
      codexHomeDirectory,
      this.#trackFirstLaunch(codexHomeDirectory, launch.id, launchPromise),
    );
    return launchPromise;
  }

  /**
   * Resolves to false if no process started, so that the next launch becomes the first. `launch` reports the failure.
   */
  async #trackFirstLaunch(
    codexHomeDirectory: string,
    session: string,
    launchPromise: ReturnType<StartFunction>,
  ): Promise<boolean> {
    const result = await launchPromise.catch(() => undefined);
    if (result?.outcome !== 'started') {
      this.#initializationByHome.delete(codexHomeDirectory);
      return false;
    }
    await this.#waitForDatabases(session).catch(() => {});
    return true;
  }

  /** Waits until Codex sets a title or shows a dialog, by which time its databases are open. */
  async #waitForDatabases(session: string): Promise<void> {
    const deadline = Date.now() + DATABASE_OPEN_TIMEOUT_MS;
    for (let version = -1; Date.now() < deadline;) {
      const screen = await this.#host.waitForScreenAfter(session, version, Math.max(0, deadline - Date.now()));
      if (!screen || screen.title || classifyScreen(codexRules, screen).kind === 'dialog') return;
      version = screen.version;
    }
  }
}
