import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  section: {
    needsUser: '需要你处理',
    working: '工作中',
    finished: '已完成',
    idle: '空闲',
    closed: '已完成并关闭',
    unreachable: '无法连接',
  },
  nothingNeedsUser: '目前没有需要你处理的任务。',
  nothingReachableNeedsUser: '能连接的机器上没有需要你处理的任务。',
  empty: '没有打开的任务',
  emptyText: '给任务一个目标。它工作时、需要你时和完成时，都会显示在这里。',
  offline: '这些内容可能已过时。你写的文字会保留，重新连上 Tandem 后即可发送。',

  plannerSays: '{{planner}}：',
  noRequest: '{{planner}} 还没有收到请求。',
  terminalsRunning: '终端正在运行。',
  lastContact: '无法连接到 {{machine}}。上次联系：',
  files_other: '{{count}} 个文件',

  open: '打开',
  reply: '回复',
  editDraft: '编辑草稿',
  send: '发送',
  later: '稍后',
  keys: { move: '移动', open: '打开', act: '执行该行的操作', reply: '回复' },
};
