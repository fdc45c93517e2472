/** What the processes, the Session Host, the server and the clock do. */
import { hasPendingMessage } from '#machines/selectors/activity';
import { OTHER_UUID, UUID } from '../../support/charts.ts';
import { findSlotProcess, listSlots, findActiveProcess } from '../model-state.ts';
import { defineCommand, slotLabels, preflightFailures, getSession } from './command.ts';

const findPendingEffect = (modelState, type, slot) =>
  modelState.outbox.find((effect) => effect.type === type && (!slot || (effect.session ?? slot).includes(slot)));

/** Every effect and event of a slot passes through the Session Host. */
const isHostResponsive = (modelState, slot) => !slot || modelState.fault !== 'hostStalled';

export const defineEffectResult = (description, type, slot, events) =>
  defineCommand(description, (modelState) => {
    const effect = isHostResponsive(modelState, slot) && findPendingEffect(modelState, type, slot);
    return effect && events(effect, modelState);
  });

const buildStartedEvent =
  (requiresRoleInput, fields = {}) =>
  ({ session, slot }, { fault }) =>
    !(fault === 'executorMissing' && slot === 'executor') && {
      type: 'session.started',
      session,
      pid: 1,
      requiresRoleInput,
      startupSeconds: 30,
      ...fields,
    };
const createExitedEvent = ({ session }) => ({ type: 'session.exited', session, code: 0, signal: null });

export const launchProcess = (slot) =>
  defineEffectResult(`${slotLabels[slot]} is launched`, 'launch', slot, buildStartedEvent(false));
export const launchWithoutRole = (slot) =>
  defineEffectResult(
    `${slotLabels[slot]} is launched, with its role to be typed`,
    'launch',
    slot,
    buildStartedEvent(true),
  );
/** Like the launcher, it defers the role of a fresh planner for which a message is pending. */
export const launchPlannerForRequest = defineEffectResult(
  'the planner is launched, without its role if a message is pending',
  'launch',
  'planner',
  (effect, modelState) =>
    buildStartedEvent(false, { isRoleDeferred: !effect.resume && hasPendingMessage(modelState.derived) })(
      effect,
      modelState,
    ),
);
export const failLaunch = (slot) =>
  defineEffectResult(`${slotLabels[slot]} can't be launched`, 'launch', slot, ({ session }, modelState) => [
    { type: 'session.failed', session, text: 'cause' },
    ...(findPendingEffect(modelState, 'stop', slot) ? [createExitedEvent({ session })] : []),
  ]);
export const stopProcess = (slot) =>
  defineEffectResult(
    `${slotLabels[slot]} is ended`,
    'stop',
    slot,
    (effect, modelState) => !findPendingEffect(modelState, 'launch', slot) && createExitedEvent(effect),
  );

export const defineProcessCommand = (slot, description, events) =>
  defineCommand(
    description,
    (modelState) =>
      isHostResponsive(modelState, slot) &&
      findActiveProcess(modelState, slot) &&
      events(findActiveProcess(modelState, slot)),
  );

const defineSlotCommand = (slot, description, events) =>
  defineProcessCommand(slot, `${slotLabels[slot]} ${description}`, events);

export const exitProcess = (slot) => defineSlotCommand(slot, 'exits', createExitedEvent);
export const printOutput = (slot) =>
  defineSlotCommand(
    slot,
    'prints something',
    ({ running, hasOutput, session }) => running && !hasOutput && { type: 'session.output', session },
  );

const screens = {
  unknown: 'an unknown screen',
  loading: 'that it is loading',
  idle: 'an empty prompt',
  draft: "the user's draft",
  working: 'a running turn',
  draftInTurn: "the user's draft, during a signalled turn",
  unknownInTurn: 'an unknown screen, during a signalled turn',
  backgroundCommand: 'an empty prompt, and a background command',
  trust: 'a trust dialog',
  permission: 'a permission dialog',
  other: 'a question',
  conversationLocked: 'that the Conversation is locked',
};

/** The screens whose classification has a flag. */
const flaggedScreens = {
  draftInTurn: { kind: 'draft', duringTurn: true },
  unknownInTurn: { kind: 'unknown', duringTurn: true },
  backgroundCommand: { kind: 'idle', hasBackgroundCommand: true },
};

export function createScreenEvent({ session, title }, screen, titlePrefix = title ?? null) {
  const isDialog = ['trust', 'permission', 'other', 'conversationLocked'].includes(screen);
  const reading = isDialog
    ? { kind: 'dialog', dialog: screen, rule: screen }
    : { kind: screen, rule: screen, ...flaggedScreens[screen] };
  return { type: 'session.screen', session, reading, titlePrefix };
}

export const showScreen = (slot, screen) =>
  defineSlotCommand(
    slot,
    `shows ${screens[screen]}`,
    (process) =>
      process.running &&
      (process.dialog ?? process.flaggedScreen ?? process.screen) !== screen &&
      createScreenEvent(process, screen),
  );

/** The first screen of a new process. */
export const showFirstScreen = (slot, screen) =>
  defineSlotCommand(
    slot,
    `opens on ${screens[screen]}`,
    (process) => process.running && process.screen === 'blank' && createScreenEvent(process, screen),
  );

/** As after `/new`: the title changes, and there is no record until the next prompt. */
export const leaveConversation = defineSlotCommand(
  'planner',
  "shows another Conversation's title",
  (process) => process.running && !process.title && createScreenEvent(process, 'idle', OTHER_UUID.slice(0, 29)),
);

export const pressKey = (slot, key) =>
  defineCommand(
    `the user ${key === 'submit' ? 'gives a prompt to' : 'interrupts'} ${slotLabels[slot]}`,
    (modelState) => {
      const process = findActiveProcess(modelState, slot);
      return process?.running && { type: 'session.input', session: process.session, key };
    },
  );

/** The Session Host keeps nominations, so one can arrive after its process has gone. */
export function nominateConversation(conversation, preflightFailure, age = 0) {
  const { clause, preflightFields } = preflightFailures[preflightFailure] ?? {};
  const conversationLabel = conversation === UUID ? 'a Conversation' : 'a different Conversation';
  return defineCommand(
    [age ? 'an earlier planner' : 'the planner', 'names', conversationLabel, clause].join(' ').trim(),
    (modelState) => {
      const { session, generation } = getSession(modelState, 'planner', age);
      const hasRun =
        generation > 0 &&
        (age > 0 ||
          !(modelState.pendingLaunchSlots.includes('planner') || findPendingEffect(modelState, 'launch', 'planner')));
      return (
        hasRun && {
          type: 'conversation.seen',
          session,
          conversation,
          record: 'valid',
          taken: false,
          ...preflightFields,
        }
      );
    },
  );
}

const defineTypingResult = (slot, description, events) =>
  defineEffectResult(`the text for ${slotLabels[slot]} ${description}`, 'type', slot, events);
const createSubmittedEvent = ({ delivery }) => ({ type: 'delivery.submitted', delivery });
const buildUncertainEvent = (because) => (effect) => ({
  type: 'delivery.uncertain',
  delivery: effect.delivery,
  because,
});
const isPasteOnly = ({ mode }, modelState, slot) =>
  mode === 'now' && ['unknown', 'blank'].includes(findSlotProcess(modelState, slot)?.screen);

export const submitDelivery = (slot) => defineTypingResult(slot, 'arrives', createSubmittedEvent);
export const submitAndStartTurn = (slot) =>
  defineTypingResult(slot, 'arrives and starts a turn', (effect, modelState) => {
    const process = findActiveProcess(modelState, slot);
    return process?.session === effect.session && process.screen !== 'unknown'
      ? [createScreenEvent(process, 'working'), createSubmittedEvent(effect)]
      : createSubmittedEvent(effect);
  });
export const abortTyping = (slot) =>
  defineTypingResult(slot, 'is not typed after all', ({ delivery }) => ({ type: 'delivery.notTyped', delivery }));
export const loseDelivery = (slot) => defineTypingResult(slot, 'leaves no trace', buildUncertainEvent('noEvidence'));
export const pasteWithoutSubmit = (slot) =>
  defineTypingResult(
    slot,
    'is pasted without Enter',
    (effect, modelState) => isPasteOnly(effect, modelState, slot) && buildUncertainEvent('leftToUser')(effect),
  );

export const captureRoundStart = defineEffectResult(
  "the round's start is captured",
  'captureStart',
  null,
  ({ delivery }) => ({
    type: 'delivery.captured',
    delivery,
  }),
);
export const captureRoundEnd = defineEffectResult("the round's end is captured", 'captureEnd', null, ({ round }) => ({
  type: 'round.captured',
  round,
  checkSeconds: null,
}));
export const captureRoundEndWithCheck = defineEffectResult(
  "the round's end is captured, in a Project with a check",
  'captureEnd',
  null,
  ({ round, check }) => ({ type: 'round.captured', round, checkSeconds: check ? 600 : null }),
);
export const finishCheck = defineEffectResult('the check ends', 'check', null, ({ round }) => ({
  type: 'round.checked',
  round,
  outcome: 'passed',
}));

/** Every other pending effect is run again, and so stays in the outbox. */
export const crashServer = defineCommand(
  'the server is killed and started again',
  ({ lifecycle, outbox, fault }) =>
    lifecycle !== 'new' && [
      ...(fault === 'hostStalled' ? [{ type: 'fault', fault: null }] : []),
      ...outbox.filter(({ type }) => type === 'type').map(buildUncertainEvent('serverRestarted')),
      ...outbox.filter(({ type }) => type === 'createWorktree').map(() => ({ type: 'worktree.failed' })),
      { type: 'server.restarted' },
    ],
);

export const killHost = defineCommand('the Session Host dies', (modelState) =>
  listSlots(modelState).flatMap((slot) => {
    const session = findSlotProcess(modelState, slot)?.session;
    return session ? [{ type: 'session.lost', session }] : [];
  }),
);

/** `name` is the delay's name in its chart. With a slot, the timer is that slot's, its Session's or its delivery's. */
export const fireTimeout = (name, slot) =>
  defineCommand(`the ${name} deadline passes${slot ? ` for ${slotLabels[slot]}` : ''}`, (modelState) => {
    const timer = modelState.system.timers.find(
      ({ actor, name: event }) =>
        event.includes(`.${name}Timeout.`) && modelState.system.actors[actor].context.slot === slot,
    );
    return timer && { type: 'deadline', actor: timer.actor, timer: timer.name };
  });
