import { setTimeout as delay } from 'node:timers/promises';
import type { DialogKind, ScreenKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import type { HostClient } from '../../apps/server/host/client.ts';

/** A screen's state, as the recording script knows it from the preceding input. No adapter is involved. */
export type ExpectedScreenState = Exclude<ScreenKind, 'dialog'> | `dialog:${DialogKind}`;

/** What an adapter must also derive from a screen. */
interface ExpectedDetails {
  /** The start of a question dialog's text. */
  question?: string;
  /** Whether Escape would leave the running turn uninterrupted. */
  consumesEscape?: boolean;
}

export interface RecordedScreen extends ExpectedDetails {
  name: string;
  means: ExpectedScreenState;
  screen: Screen;
}

/** The slowest CLI starts in about 20 s on a busy machine. */
const WAIT_TIMEOUT_MS = 90_000;

/** Lets a CLI finish rendering, and keeps the next key from being parsed as part of the previous one. */
const RENDER_DELAY_MS = 700;

/** Sends user input to one terminal, and captures its screens on request. */
export class ScreenRecorder {
  readonly screens: RecordedScreen[] = [];
  readonly #host: HostClient;
  readonly #id: string;

  constructor(host: HostClient, id: string) {
    this.#host = host;
    this.#id = id;
  }

  async press(...keys: string[]) {
    for (const key of keys) {
      await this.#host.sendInput(this.#id, key);
      await delay(RENDER_DELAY_MS);
    }
  }

  paste(text: string) {
    return this.press(`\x1b[200~${text}\x1b[201~`);
  }

  async submit(text: string) {
    await this.paste(text);
    await this.press('\r');
  }

  /** Waits until the screen or its title matches `pattern`, ignoring line wraps, and still does after `RENDER_DELAY_MS`. */
  async waitForText(pattern: RegExp): Promise<Screen> {
    const deadline = Date.now() + WAIT_TIMEOUT_MS;
    for (let hasMatched = false; ; await delay(hasMatched ? RENDER_DELAY_MS : 50)) {
      const screen = await this.#host.readScreen(this.#id);
      const text = screen ? [...screen.lines, screen.title].join(' ') : '';
      const isMatch = pattern.test(text.replaceAll(/[\s│┃]+/g, ' '));
      if (screen && isMatch && hasMatched) return screen;
      if (Date.now() > deadline)
        throw new Error(
          `Timed out after ${WAIT_TIMEOUT_MS} ms waiting for ${pattern}. Screen: ${JSON.stringify(screen, null, 1)}`,
        );
      hasMatched = isMatch;
    }
  }

  async capture(name: string, expectedState: ExpectedScreenState, pattern = /./, details?: ExpectedDetails) {
    this.screens.push({
      name,
      means: expectedState,
      ...details,
      screen: { ...(await this.waitForText(pattern)), version: 0 },
    });
  }
}
