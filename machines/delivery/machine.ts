import { rejectWhen } from '../engine/preconditions.ts';
import { requireKnownEvents } from '../engine/known-events.ts';
import { deliverySetup } from './actions.ts';

const afterCapture = [{ guard: 'canType', target: '#delivery.typing' }, { target: 'waiting' }] as const;
const withdrawUntyped = { target: '#delivery.withdrawn', actions: ['recordWithdrawal', 'forwardUserAnswer'] } as const;

/** Text that Tandem types into one Session's terminal, at most once. */
export const deliveryMachine = deliverySetup.createMachine(
  requireKnownEvents(deliverySetup, {
    id: 'delivery',
    description: 'Text that Tandem types into one terminal, at most once.',
    context: ({ input }) => ({
      mode: 'automatic',
      ...input,
      uncertainty: null,
      remainsAsDraft: false,
      isSubmitKeyPressed: false,
      includesRole: false,
    }),
    initial: 'queued',
    on: {
      sendNow: rejectWhen('isNotWaiting', 'DELIVERY_NOT_WAITING'),
      withdraw: rejectWhen('isNotWaiting', 'DELIVERY_NOT_WAITING'),
      resend: [
        rejectWhen('isRole', 'ROLE_UNCERTAIN'),
        rejectWhen('isOutdated', 'ROUND_STALE'),
        rejectWhen('slotIsDown', 'SLOT_NOT_LIVE'),
        rejectWhen('isPendingAgain', 'DELIVERY_PENDING'),
        { actions: 'queueCopy' },
      ],
    },
    states: {
      queued: {
        description: 'Nothing has been typed.',
        initial: 'waiting',
        states: {
          waiting: {
            description: 'Waiting for an idle, empty prompt.',
            on: {
              stabilize: [
                { guard: 'endsWithSession', ...withdrawUntyped },
                { guard: 'isOutdated', ...withdrawUntyped },
                {
                  guard: 'canReturnToCall',
                  target: '#delivery.returning',
                  actions: ['addUnreadOutcomes', 'takeWaitingCall'],
                },
                { guard: 'canTypeInstruction', target: 'capturing' },
                { guard: 'canType', target: '#delivery.typing' },
              ],
            },
          },
          capturing: {
            description: "The working tree is being captured, as the start of the round's diff.",
            entry: 'requestCapture',
            on: {
              stabilize: [
                { guard: 'isSessionEnded', target: '#delivery.withdrawn' },
                { guard: 'isOutdated', target: '#delivery.withdrawn' },
              ],
              'delivery.captured': afterCapture,
            },
            after: {
              captureTimeout: afterCapture.map((transition) => ({ ...transition, actions: 'abortCapture' as const })),
            },
          },
        },
        on: {
          stabilize: { guard: 'isSessionEnded', target: 'unsent', actions: 'recordWithdrawal' },
          sendNow: [
            rejectWhen('isRole', 'DELIVERY_ROLE'),
            rejectWhen('slotIsNotReady', 'TASK_NOT_READY'),
            rejectWhen('isUnsafe', 'DELIVERY_UNSAFE'),
            { actions: { type: 'setMode', params: 'now' } },
          ],
          withdraw: [
            rejectWhen('isRole', 'DELIVERY_ROLE'),
            { guard: 'isInstruction', target: 'withdrawn', actions: 'cancelRound' },
            { target: 'withdrawn', actions: ['addUnreadOutcomes', 'sendConsumed', 'recordWithdrawal'] },
          ],
          'delivery.userConfirmed': { actions: { type: 'setMode', params: 'userConfirmed' } },
        },
      },
      typing: {
        description: 'Committed before the first byte, so that a crash can never repeat it.',
        entry: ['setIncludesRole', 'addUnreadOutcomes', 'endInterrupt', 'typeText'],
        on: {
          'delivery.submitted': 'submitted',
          'delivery.acknowledged': 'submitted',
          'delivery.notTyped': { target: 'queued', actions: 'resetMode' },
          'delivery.uncertain': [
            { guard: 'leavesDraft', target: 'uncertain', actions: ['setUncertaintyFromEvent', 'setRemainsAsDraft'] },
            { target: 'uncertain', actions: 'setUncertaintyFromEvent' },
          ],
          stabilize: {
            guard: 'isSessionEnded',
            target: 'uncertain',
            actions: { type: 'setUncertainty', params: 'sessionEnded' },
          },
        },
        after: { typingTimeout: { target: 'uncertain', actions: { type: 'setUncertainty', params: 'noEvidence' } } },
      },
      returning: {
        description: "The planner's waiting call returns it. If the call has ended, it is queued again.",
        entry: 'returnToCall',
        on: {
          'delivery.returned': [
            { guard: 'isReceivedByCall', target: 'submitted' },
            { guard: 'namesOwnCall', target: 'queued' },
          ],
          // A CLI drops the result of a call that the user has interrupted.
          stabilize: { guard: 'isCallAborted', target: 'queued' },
        },
        after: { returnRetryTimeout: { target: 'returning', reenter: true } },
      },
      submitted: {
        description: 'The terminal or a report showed that it arrived.',
        entry: [{ type: 'setUncertainty', params: null }, 'sendConsumed', 'sendRoleDelivered'],
      },
      uncertain: {
        description: 'It may or may not have arrived. Only the user can send it again.',
        entry: 'sendConsumed',
        initial: 'flagged',
        states: {
          flagged: {
            description: 'Shown to the user.',
            on: {
              withdraw: [rejectWhen('isRole', 'DELIVERY_ROLE'), { target: 'dismissed' }],
              stabilize: [
                { guard: 'isObsoleteUserAnswer', target: 'dismissed', actions: 'forwardUserAnswer' },
                { guard: 'isObsolete', target: 'dismissed' },
                { guard: 'userPressedEnter', target: '#delivery.submitted' },
                { guard: 'isPasteCleared', actions: 'clearPaste' },
              ],
              // An unknown screen shows no turn, so the evidence is the submit key and then the agent's activity.
              'delivery.submitKeyPressed': { guard: 'awaitsSubmitKey', actions: 'setSubmitKeyPressed' },
              'delivery.agentActive': { guard: 'isSubmitKeyPressed', target: '#delivery.submitted' },
            },
          },
          dismissed: { description: 'The user has dealt with it, or it no longer matters.' },
        },
        on: { 'delivery.acknowledged': 'submitted' },
      },
      unsent: {
        description: "The Session ended before the user's message was typed. It is offered until resent or dismissed.",
        on: {
          stabilize: { guard: 'isPendingAgain', target: 'withdrawn' },
          withdraw: { target: 'withdrawn', actions: 'sendConsumed' },
        },
      },
      withdrawn: { description: 'It will never be typed.' },
    },
  }),
);
