import type { EventOf } from '#machines/events';
import type { ScreenClassification, ScreenKind } from '#machines/vocabulary';
import type { Screen } from '#protocol/screen';
import { classifyScreen } from '../agents/classify-screen.ts';
import { findSignal } from '../agents/screen-layout.ts';
import type { LoadedProfile } from './profile.ts';
import type { SignalReader } from './signal-reader.ts';

export type ScreenState = Pick<EventOf<'session.screen'>, 'reading' | 'titlePrefix'> & {
  /** The text of a `question` dialog. */
  question?: string;
};

/**
 * A turn whose end is never signalled is over once a screen that shows no turn has not changed for this long. A CLI redraws its
 * spinner or timer at least once a second during a turn.
 */
export const TURN_END_TIMEOUT_MS = 3000;

/** The longest that a screen is withheld while the signals that precede it are read. */
const SIGNAL_READ_TIMEOUT_MS = 2000;

/** A CLI can signal a dialog before it draws it, so a limit menu is `other` at first. */
const canFollowFailedTurn = ({ kind, dialog }: ScreenClassification): boolean =>
  kind === 'idle' || dialog === 'limit' || dialog === 'other';

/**
 * One Session's state, from its screens and its signals. Signals decide whether a turn is running, and the screen decides
 * drafts and dialogs. `onChange` is called only when the `ScreenState` changes.
 */
export class StateTracker {
  readonly profile: LoadedProfile;
  readonly #signals: SignalReader | undefined;
  readonly #onChange: (screenState: ScreenState) => void;
  /** The latest screen, with its classification by the adapter's rules alone. */
  #latest: { screen: Screen; classification: ScreenClassification } | undefined;
  #lastStateKey = '';
  #isRolePending: boolean;
  /** Set while a screen is withheld. */
  #pendingRead: Promise<void> | undefined;
  #overrideTimer: NodeJS.Timeout | undefined;
  #isStopped = false;

  constructor(
    profile: LoadedProfile,
    isFresh: boolean,
    onChange: (screenState: ScreenState) => void,
    signals?: SignalReader,
  ) {
    this.profile = profile;
    this.#signals = signals;
    this.#onChange = onChange;
    // With its role in the system prompt, only a planner has a first prompt.
    const hasFirstPrompt = profile.adapter?.role !== 'systemPrompt' || profile.home !== undefined;
    this.#isRolePending = isFresh && hasFirstPrompt && profile.adapter?.roleTimeoutMs !== undefined;
    signals?.on('turn', () => {
      this.#isRolePending = false;
      this.#publishState();
    });
  }

  /** The Session's state if it shows `screen`. The code that types passes screens that were not reported yet. */
  classifyScreen(screen: Screen): ScreenClassification {
    return this.#applyTurnState(classifyScreen(this.profile.adapter?.rules ?? [], screen));
  }

  /** With `shouldForceEmit`, calls `onChange` even if the state is unchanged. Resolves once the state is published. */
  async handleScreen(screen: Screen, shouldForceEmit = false): Promise<void> {
    if (shouldForceEmit) this.#lastStateKey = '';
    const previous = this.#latest;
    if (!previous || screen.version >= previous.screen.version) {
      const classification = classifyScreen(this.profile.adapter?.rules ?? [], screen);
      const { kind } = classification;
      this.#latest = { screen, classification };
      if (kind === 'working') this.#isRolePending = false;

      const hasKindChanged = kind !== previous?.classification.kind;
      this.#signals?.handleScreen(screen, hasKindChanged || screen.status !== previous.screen.status);
      if (!canFollowFailedTurn(classification)) this.#pendingRead = undefined;
      else if (hasKindChanged) this.#withholdScreen(previous?.classification.kind);
    }
    this.#publishState();
    await this.#pendingRead;
  }

  handleInterruptKey(): void {
    // On any other screen the charts do not take the key for an interrupt, and need the CLI's record.
    const kind = this.#latest?.classification.kind;
    if (kind === 'working' || kind === 'dialog') this.#signals?.ignoreNextInterrupt();
  }

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#overrideTimer);
    this.#signals?.stop();
  }

  /**
   * An idle screen releases deliveries, and a limit menu needs the user unless the limit is handled. So the charts must
   * first know how the turn before it ended.
   */
  #withholdScreen(previousKind: ScreenKind | undefined): void {
    const pendingRead = this.#signals?.catchUp(previousKind, SIGNAL_READ_TIMEOUT_MS).then(() => {
      if (this.#pendingRead !== pendingRead) return;
      this.#pendingRead = undefined;
      this.#publishState();
    });
    this.#pendingRead = pendingRead;
  }

  #applyTurnState(classification: ScreenClassification): ScreenClassification {
    const { kind } = classification;
    if (kind === 'idle' && this.#isRolePending) return { kind: 'loading', rule: 'role not taken yet' };
    if (!this.#signals?.isTurnRunning) return classification;
    if (kind === 'idle') return { kind: 'working', rule: 'turn not ended yet' };
    return kind === 'draft' || kind === 'unknown' ? { ...classification, duringTurn: true } : classification;
  }

  #publishState(): void {
    clearTimeout(this.#overrideTimer);
    if (!this.#latest || this.#pendingRead || this.#isStopped) return;
    const { screen, classification } = this.#latest;
    this.#startOverrideTimer(screen, classification.kind);

    const screenState: ScreenState = {
      reading: {
        ...this.#applyTurnState(classification),
        ...(this.profile.adapter?.showsQueuedPrompt?.(screen) && { hasQueuedPrompt: true }),
        ...(this.profile.adapter?.showsBackgroundCommand?.(screen) && { hasBackgroundCommand: true }),
      },
      titlePrefix: (this.profile.home && this.profile.adapter?.conversation?.parseTitle?.(screen.title)) || null,
      question: classification.dialog === 'question' ? this.profile.adapter?.readQuestion?.(screen) : undefined,
    };
    const key = JSON.stringify(screenState);
    if (key !== this.#lastStateKey) this.#onChange(screenState);
    this.#lastStateKey = key;
  }

  /** Bounds how long `#applyTurnState` overrides the screen. */
  #startOverrideTimer(screen: Screen, kind: ScreenKind): void {
    const isInconclusive = (kind === 'draft' || kind === 'unknown') && !findSignal(screen, 'state=working');
    if (kind === 'idle' && this.#isRolePending) {
      this.#overrideTimer = setTimeout(() => {
        this.#isRolePending = false;
        this.#publishState();
      }, this.profile.adapter?.roleTimeoutMs);
    } else if ((kind === 'idle' || isInconclusive) && this.#signals?.isTurnRunning) {
      this.#overrideTimer = setTimeout(() => this.#signals?.endTurn(), TURN_END_TIMEOUT_MS);
    }
  }
}
