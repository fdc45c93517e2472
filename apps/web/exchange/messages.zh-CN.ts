import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  question: '问题 {{number}}',
  answer: '回答',
  notReceived: '未送达',
  unanswered: '没有得到回答。',
  yourAnswer: '你的回答',
  answerHint: '回答会发给执行者，本轮继续进行。',
  overrideHint: '这个问题已有回答。你的回答仍会发送，并以你的为准。',
  lateHint: '执行者已不再处理本轮，你的回答会发给 {{planner}}。',
  sendAnswer: '发送回答',

  awaitsApproval: '等待批准',
  notSent: '指令（未发送）',
  edited: '指令（经你修改）',
  original: '规划者的原文',
  instruction: '指令',
  instructionHint: '执行者还没有看到它。可以直接修改：{{planner}} 会按你发送的文本审查。',
  send: '发送',
  sendEdited: '发送修改后的指令',
  revert: '撤销修改',
  reject: '驳回',
  rejectTitle: '驳回 {{round}} 的指令？',
  rejectText: '本轮会被取消，{{planner}} 会收到你的说明。',
  note: '说明',
  userInput: {
    userPromptedExecutor: '你在本轮中给执行者发过消息。',
    userAnsweredDialog: '你在本轮中回答过执行者终端里的对话框。',
  },

  withdrawTitle: '撤回 {{round}} 的指令？',
  withdrawText: '这会取消本轮，并告知 {{planner}}。',
  withdraw: '撤回并取消本轮',

  approveRounds: '逐条批准指令',
  approveRoundsHint: '每条指令都会等你发送、修改或驳回。',
  stopApproving: '不再逐条批准指令',
  setByProject: '项目设置要求如此。',
  projectTitle: '批准',
  projectHint: '在此项目的所有任务中，每条指令都会等你发送、修改或驳回。',
};
