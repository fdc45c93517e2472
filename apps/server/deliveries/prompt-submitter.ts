/** Writes one delivery to a terminal, and reports whether its submission was confirmed. */
import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { getScreenBlocker, isAnyChangeEvidence, isEnterLeftToUser, isTurnShown } from '#machines/delivery/screen-rules';
import type { ScreenClassification, TypingMode, Uncertainty } from '#machines/vocabulary';
import { HOLD_TIMEOUT_MS } from '#protocol/host';
import type { Screen } from '#protocol/screen';
import type { HostClient } from '../host/client.ts';
import { HostLostError } from '../host/connection.ts';
import type { Adapter } from '../agents/adapter.ts';
import { encodeLine, encodePaste, sanitizePrompt } from './paste.ts';

export interface TypingRequest {
  host: Pick<HostClient, 'readScreen' | 'waitForScreenAfter' | 'write' | 'release'>;
  sessionId: string;
  /** Absent for a Custom Terminal. */
  adapter: Pick<Adapter, 'enterDelay' | 'submitKey'> | undefined;
  /** The Session's state if it shows `screen`. */
  classifyScreen: (screen: Screen) => ScreenClassification;
  text: string;
  mode: TypingMode;
  /** The Session's private directory. */
  sessionDirectory: string;
}

export type TypingResult =
  | { outcome: 'submitted' }
  | { outcome: 'notTyped'; reading: ScreenClassification }
  | { outcome: 'uncertain'; because: Uncertainty };

/** The paste is abandoned if screen changes or user input prevent it for this long. */
const PASTE_TIMEOUT_MS = 15_000;

/** Enter is only sent while the host still buffers the user's input, which it does for up to `HOLD_TIMEOUT_MS`. */
const ENTER_TIMEOUT_MS = HOLD_TIMEOUT_MS - 1000;

/** How long user input stays buffered after Enter. Once released, it makes a draft that looks like unsubmitted text. */
const HOLD_AFTER_ENTER_MS = 500;

/** A CLI on a busy machine can take seconds to react to Enter. */
const CONFIRMATION_TIMEOUT_MS = 10_000;

/** The echo timeout on an `unknown` screen. A program that the user marked as ready may never echo. */
const UNKNOWN_ECHO_TIMEOUT_MS = 2000;

/** The composer must stay cleared for this long, because it can appear empty during a redraw. */
const CLEARED_DEBOUNCE_MS = 300;

/** A Custom Terminal can run any CLI, so it uses the longest delay of any adapter. */
const CUSTOM_ENTER_DELAY_MS = 400;

/** A terminal in canonical mode silently truncates longer lines. */
const MAX_LINE_BYTES = process.platform === 'linux' ? 4095 : 1023;

/** Enough characters to distinguish the end of the pasted text from the prompt's own text. */
const TAIL_LENGTH = 24;

const createUncertainResult = (because: Uncertainty): TypingResult => ({ outcome: 'uncertain', because });

/** Keeps only letters and digits, so that comparisons ignore borders, wrapping and indentation. */
const extractAlphanumerics = (text: string): string => text.replaceAll(/[^\p{L}\p{N}]+/gu, '');

class SessionEndedError extends Error {}

type ClassifiedScreen = Screen & { reading: ScreenClassification };

/** Writes `request.text` at most once. Returns `notTyped` only if nothing was written. */
export async function submitPrompt(request: TypingRequest): Promise<TypingResult> {
  try {
    return await new PromptSubmitter(request).submit();
  } catch (error) {
    if (error instanceof SessionEndedError || error instanceof HostLostError)
      return createUncertainResult('sessionEnded');
    throw error;
  }
}

class PromptSubmitter {
  readonly #request: TypingRequest;
  readonly #id = randomUUID();
  /** The last `TAIL_LENGTH` alphanumeric characters of the pasted text. */
  #tail = '';

  constructor(request: TypingRequest) {
    this.#request = request;
  }

  async submit(): Promise<TypingResult> {
    const { host, sessionId, mode } = this.#request;
    const pasteDeadline = performance.now() + PASTE_TIMEOUT_MS;

    let before = this.#classifyScreen(await host.readScreen(sessionId));
    for (;;) {
      if (getScreenBlocker(before.reading.kind, mode) !== null) return { outcome: 'notTyped', reading: before.reading };
      if (performance.now() > pasteDeadline)
        return { outcome: 'notTyped', reading: { kind: 'unknown', rule: 'restless' } };

      const changedScreen = await this.#writeIfUnchanged(await this.#prepareInput(before), before);
      if (!changedScreen) break;
      before = changedScreen;
    }

    let releaseTimer: NodeJS.Timeout | undefined;
    try {
      const screenAtEnter = await this.#pressEnter(before);
      if (typeof screenAtEnter === 'string') return createUncertainResult(screenAtEnter);
      releaseTimer = setTimeout(() => void host.release(sessionId), HOLD_AFTER_ENTER_MS);
      return await this.#waitForConfirmation(screenAtEnter);
    } finally {
      clearTimeout(releaseTimer);
      await host.release(sessionId);
    }
  }

  async #prepareInput({ bracketedPaste }: Screen): Promise<string> {
    let { text } = this.#request;
    if (!bracketedPaste && Buffer.byteLength(encodeLine(text)) > MAX_LINE_BYTES) {
      const file = join(this.#request.sessionDirectory, `message-${this.#id}.md`);
      await writeFile(file, text);
      text = `This message is too long for your terminal. Read ${file} and act on it as if it stood here.`;
    }
    this.#tail = extractAlphanumerics(sanitizePrompt(text)).slice(-TAIL_LENGTH);
    return bracketedPaste ? encodePaste(text) : encodeLine(text);
  }

  /** Sends Enter after the paste. Returns the screen at that moment, or the reason why Enter was not sent. */
  async #pressEnter(before: ClassifiedScreen): Promise<ClassifiedScreen | Uncertainty> {
    const { host, sessionId, adapter, mode } = this.#request;
    const isUnknownScreen = before.reading.kind === 'unknown';
    if (isEnterLeftToUser(before.reading.kind, mode)) return 'leftToUser';

    const enterDeadline = performance.now() + ENTER_TIMEOUT_MS;
    const echoDeadline = isUnknownScreen ? performance.now() + UNKNOWN_ECHO_TIMEOUT_MS : enterDeadline;
    const hasEchoed = (currentScreen: ClassifiedScreen) =>
      currentScreen.version > before.version && (isUnknownScreen || this.#hasPendingText(currentScreen));

    let currentScreen = before;
    while (!hasEchoed(currentScreen) && currentScreen.reading.kind !== 'dialog' && performance.now() < echoDeadline) {
      currentScreen = await this.#waitForNextScreen(currentScreen, echoDeadline);
    }

    const enterDelay = adapter?.enterDelay ?? CUSTOM_ENTER_DELAY_MS;
    if (enterDelay > 0 && hasEchoed(currentScreen)) {
      await delay(enterDelay);
      currentScreen = this.#classifyScreen(await host.readScreen(sessionId));
    }

    while (currentScreen.reading.kind !== 'dialog' && performance.now() < enterDeadline) {
      if (isUnknownScreen || this.#hasPendingText(currentScreen)) {
        const changedScreen = await this.#writeIfUnchanged(adapter?.submitKey ?? '\r', currentScreen);
        if (!changedScreen) return currentScreen;
        currentScreen = changedScreen;
      } else {
        currentScreen = await this.#waitForNextScreen(currentScreen, enterDeadline);
      }
    }
    return currentScreen.reading.kind === before.reading.kind ? 'noEvidence' : 'screenChanged';
  }

  async #waitForConfirmation(screenAtEnter: ClassifiedScreen): Promise<TypingResult> {
    const deadline = performance.now() + CONFIRMATION_TIMEOUT_MS;
    const acceptsAnyChange = isAnyChangeEvidence(screenAtEnter.reading.kind, this.#request.mode);
    let clearedDeadline = Infinity;

    for (let currentScreen = screenAtEnter; performance.now() < deadline;) {
      currentScreen = await this.#waitForNextScreen(currentScreen, Math.min(clearedDeadline, deadline));
      if (currentScreen.version === screenAtEnter.version) continue;

      const { kind } = currentScreen.reading;
      const hasTurnStarted = isTurnShown(currentScreen.reading);
      const hasResponded = kind === 'idle' && extractAlphanumerics(currentScreen.lines.join('')).includes(this.#tail);
      if (acceptsAnyChange || hasTurnStarted || hasResponded) return { outcome: 'submitted' };

      if (kind === 'dialog' || this.#hasPendingText(currentScreen)) clearedDeadline = Infinity;
      else if (performance.now() >= clearedDeadline) return { outcome: 'submitted' };
      else clearedDeadline = Math.min(clearedDeadline, performance.now() + CLEARED_DEBOUNCE_MS);
    }
    return createUncertainResult('noEvidence');
  }

  /**
   * Whether the pasted text is still unsubmitted. On an `unknown` screen, checks that `#tail` ends at the cursor's row.
   */
  #hasPendingText({ reading, lines, cursor }: ClassifiedScreen): boolean {
    if (reading.kind !== 'unknown') return reading.kind === 'draft';
    return this.#tail !== '' && extractAlphanumerics(lines.slice(0, cursor.row + 1).join('')).endsWith(this.#tail);
  }

  /** Writes `text` and buffers user input if the screen is still `expectedScreen`. Otherwise returns the new screen. */
  async #writeIfUnchanged(text: string, expectedScreen: ClassifiedScreen): Promise<ClassifiedScreen | undefined> {
    const { host, sessionId } = this.#request;
    const result = await host.write({ id: sessionId, text, ifVersion: expectedScreen.version, hold: true });
    if (result.outcome === 'ended') throw new SessionEndedError();
    return result.outcome === 'changed' ? this.#classifyScreen(result.screen) : undefined;
  }

  /** The screen when it next changes, or at the deadline. */
  async #waitForNextScreen(expectedScreen: ClassifiedScreen, deadline: number): Promise<ClassifiedScreen> {
    const { host, sessionId } = this.#request;
    return this.#classifyScreen(
      await host.waitForScreenAfter(
        sessionId,
        expectedScreen.version,
        Math.max(0, Math.ceil(deadline - performance.now())),
      ),
    );
  }

  #classifyScreen(screen: Screen | undefined): ClassifiedScreen {
    if (!screen) throw new SessionEndedError();
    return { ...screen, reading: this.#request.classifyScreen(screen) };
  }
}
