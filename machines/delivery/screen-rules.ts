/** On which screens a delivery may be typed. The chart decides by these rules, and the typing effect checks them again. */
import type { BlockerCode } from '../blocker-catalog.ts';
import type { ScreenClassification, ScreenKind, TypingMode } from '../vocabulary.ts';

const screenBlockers: Record<ScreenKind, BlockerCode | null> = {
  idle: null,
  draft: 'waitsForDraft',
  dialog: 'waitsForDialog',
  working: 'waitsForTurn',
  loading: 'waitsForStartup',
  unknown: 'waitsForKnownScreen',
};

/** The blocker for typing on `screen` in `mode`, or null. The user can override a running turn or an unknown screen. */
export const getScreenBlocker = (screen: ScreenKind, mode: TypingMode): BlockerCode | null =>
  mode !== 'automatic' && (screen === 'working' || screen === 'unknown') ? null : screenBlockers[screen];

/** On an unknown screen, "Send now" only pastes. */
export const isEnterLeftToUser = (screen: ScreenKind, mode: TypingMode): boolean =>
  screen === 'unknown' && mode === 'now';

/** A program that the user confirmed as ready has no known screens, so any change after Enter counts as a submission. */
export const isAnyChangeEvidence = (screen: ScreenKind, mode: TypingMode): boolean =>
  screen === 'unknown' && mode === 'userConfirmed';

/** True if the screen shows a running turn, or a dialog that only a turn opens. */
export const isTurnShown = ({ kind, dialog }: ScreenClassification): boolean =>
  kind === 'working' || dialog === 'permission' || dialog === 'question' || dialog === 'limit';
