import { workCatalog } from '#machines/work-catalog';
import { defineMessages } from '../i18n/i18n.ts';

const en = {
  state: 'State',
  actions: 'Task actions',
  sidePanel: 'Side panel',
  resizePanel: 'Resize the side panel',
  closeTask: 'Close Task',
  paused: 'Paused',
  notFound: 'Task not found',
  rename: 'Rename',
  renameTask: 'Rename Task',
  title: 'Title',
  message: 'Message',
  messageHint: 'It waits until {{planner}} is at an empty prompt, and is typed in then.',
  send: 'Send',
  sendPrompt: 'Send the prompt to {{slot}}',
  replace: 'Replace',
  selectExecutor: 'Choose another executor',
  executorRemoved: 'This Task used “{{agent}}”, which is no longer in Settings.',
  start: 'Start',
  attempt: 'Attempt {{number}}:',

  confirm: {
    close: 'Close “{{title}}”?',
    restart: 'Restart both terminals of “{{title}}”?',
    archive: 'Archive “{{title}}”?',
    delete: 'Delete the data of “{{title}}”?',
  },
  consequence: {
    close:
      'Both agents and whatever they started are ended. Your files, the rounds and the Conversation are kept, and Reopen goes on from here.',
    closeUnsaved:
      'Both terminals and whatever they started are ended. Your files and the Timeline are kept. There is no saved Conversation to go back to.',
    restart: 'Whatever runs in them is ended, and fresh ones open. Your files and the Timeline are kept.',
    archive: 'Its terminals are ended, and it leaves the list. All its records are kept, and you can unarchive it.',
    delete:
      "Its rounds, Timeline and pasted images are deleted for good. Your source files and {{planner}}'s own records are not touched.",
    replaceExecutor:
      'The executor is ended, and a fresh one starts with no memory of earlier rounds. {{planner}} keeps running. A round in progress is interrupted.',
  },

  phase: 'Phase',
  work: workCatalog,
  turnEnded: '{{planner}} has ended its turn.',

  inspect: 'Click to open the Inspector.',
  alsoWaiting: 'Also waiting',
  moreConcerns: '{{count}} more',
  showRounds: 'Show the rounds',
  interrupted: 'Interrupted',

  deliveries: 'Deliveries',
  deliveriesWaiting: 'Deliveries: {{count}} waiting',
  deliveryTo: '{{kind}} for {{agent}} · {{slot}}',
  dismissDelivery: 'Dismiss',
  showText: 'Show text',
  hideText: 'Hide text',
  uncertainty: {
    leftToUser: 'It was pasted, and Enter was left to you.',
    screenChanged: 'The screen changed after the paste, so Enter was not pressed.',
    noEvidence: 'It was typed, but the terminal gave no sign of taking it.',
    serverRestarted: 'The server restarted while it was being typed.',
    sessionEnded: 'The terminal ended while it was being typed.',
  },

  conversation: {
    identifying: 'Identifying conversation',
    reserved: 'Conversation reserved',
    bound: 'Conversation saved',
    unavailable: 'Conversation not saved',
    conflict: 'Conversation conflict',
  },
  conversationHint: {
    identifying: 'Tandem saves the Conversation as soon as {{planner}} has recorded its first turn.',
    reserved: 'This UUID is held for the Task, until {{planner}} is seen running on it.',
    bound: 'Reopen resumes this Conversation. To resume it outside Tandem, close the Task first.',
    unavailable: 'Reopen will ask you for a UUID, or start fresh.',
    conflict: 'The Task keeps its own Conversation, and the other one is not lost.',
  },
  because: {
    valid: '{{planner}} has a record of it.',
    missing: '{{planner}} has written no record of it.',
    ambiguous: "{{planner}}'s records of it disagree.",
    notPrimary: '{{planner}} named only a subagent or a side chat.',
    wrongProject: 'Its record names another folder.',
    unreadable: "Its record is in a form that Tandem can't read.",
    taken: 'Another Task holds it.',
    noEvidence: '{{planner}} never said which Conversation it is in.',
  },
  copyUuid: 'Copy the UUID',
  copyResume: 'Copy the resume command',
  otherConversation: 'The other Conversation',
  openHolder: 'Open the Task that holds it',
  copyOther: 'Copy the other UUID',
};

export type Texts = typeof en;
export const useMessages = defineMessages('task', en);
