import { defineMessages } from '../i18n/i18n.ts';
import { zhCN } from './messages.zh-CN.ts';

const en = {
  exitCode: 'exit code {{code}}',
  signal: 'signal {{signal}}',
  other: 'Other: {{id}}',
  withdrawn: 'Text withdrawn',
  action: {
    commit: 'Commit',
    merge: 'Merge',
    pullRequest: 'Pull request',
    update: 'Update',
    undo: 'Undo',
    redo: 'Redo',
  },
  event: {
    created: 'Task created',
    imported: 'Task imported',
    renamed: 'Renamed',
    closed: 'Closed',
    reopened: 'Reopened',
    restarted: 'Pair restarted',
    archived: 'Archived',
    unarchived: 'Unarchived',
    paused: 'Deliveries paused',
    unpaused: 'Deliveries resumed',
    executorReplaced: 'Executor replaced',
    launchFailed: 'The {{slot}} session could not start',
    exited: 'The {{slot}} session ended',
    markedReady: 'The {{slot}} session was marked ready',
    reserved: 'Conversation reserved',
    bound: 'Conversation saved',
    conflict: '{{planner}} switched to another Conversation',
    returned: 'Returned to the saved Conversation',
    handedOver: 'Continued in a new Task',
    attested: 'Conversation confirmed',
    message: 'Message',
    messageWithdrawn: 'Message withdrawn before it was sent',
    messageResent: 'Message queued again',
    round: '{{round}} · {{status}}',
    roundInterrupted: '{{round}} · Interrupted',
    checked: '{{round}} · {{check}}',
    reportRefused: 'A queued report was refused',
    gitAction: '{{action}}',
    gitActionFailed: '{{action}} failed',
  },
};

export type Texts = typeof en;
export const useMessages = defineMessages('timeline', en, zhCN);
