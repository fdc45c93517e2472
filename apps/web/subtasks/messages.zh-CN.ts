import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  subtasks: '子任务',
  subtasksOf: '{{title}} 的子任务',
  toggle: '子任务 {{integratedCount}}/{{count}}',
  progress_other: '{{count}} 个子任务中已集成 {{integratedCount}} 个',
  view: { board: '看板', terminals: '终端' },
  hide: '显示本任务的终端',
  statusLabel: '子任务状态',
  status: {
    queued: '排队中',
    working: '工作中',
    reported: '审查中',
    integrating: '集成中',
    rejected: '未能集成',
    integrated: '已集成',
    cancelled: '已取消',
  },
  undone: '已撤销',
  baseline: '其起始工作区',
  needsUser: '需要你',
  integrateAgain: '重新集成',
  repair: {
    action: '再发一轮',
    description: '它的执行者会收到你的指令和被拒绝的原因，并在合并后的代码上工作。',
    instruction: '指令',
  },
  cancel: '取消子任务',
  showRounds: '查看它的轮次和差异',
  noTerminals: '没有正在运行的子任务',
  openParent: '打开父任务',
};
