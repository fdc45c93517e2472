import { defineMessages } from '../i18n/i18n.ts';

const en = {
  question: 'Question {{number}}',
  answer: 'Answer',
  notReceived: 'not delivered',
  unanswered: 'It got no answer.',
  yourAnswer: 'Your answer',
  answerHint: 'It goes to the executor, and the round goes on.',
  overrideHint: 'This question has an answer. Yours is sent too, and overrides it.',
  lateHint: 'The executor no longer has this round, so your answer goes to {{planner}}.',
  sendAnswer: 'Send answer',

  awaitsApproval: 'Awaits approval',
  notSent: 'Instruction, not sent',
  edited: 'Instruction, edited by you',
  original: "The planner's text",
  instruction: 'Instruction',
  instructionHint:
    'The executor has not seen this. Edit it here if you like: {{planner}} reviews against what you send.',
  send: 'Send',
  sendEdited: 'Send edited',
  revert: 'Undo edits',
  reject: 'Reject',
  rejectTitle: 'Reject the instruction for {{round}}?',
  rejectText: 'The round is cancelled, and {{planner}} gets your note.',
  note: 'Note',
  userInput: {
    userPromptedExecutor: 'You wrote to the executor during this round.',
    userAnsweredDialog: "You answered a dialog in the executor's terminal during this round.",
  },

  withdrawTitle: 'Withdraw the instruction for {{round}}?',
  withdrawText: 'This cancels the round, and {{planner}} is told.',
  withdraw: 'Withdraw and cancel round',

  approveRounds: 'Approve each instruction',
  approveRoundsHint: 'Each instruction waits until you send, edit or reject it.',
  stopApproving: 'Stop approving instructions',
  setByProject: "The Project's settings require it.",
  projectTitle: 'Approval',
  projectHint: "In all of this Project's Tasks, each instruction waits until you send, edit or reject it.",
};

export type Texts = typeof en;
export const useMessages = defineMessages('exchange', en);
