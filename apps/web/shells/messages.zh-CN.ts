import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  shells: 'Shell 面板',
  resize: '调整 Shell 面板高度',
  shell: 'Shell {{number}}',
  newShell: '新建 Shell',
  closeShell: '关闭 {{label}}',
  hide: '隐藏 Shell 面板',
  search: '在 Shell 中搜索',
  run: '运行',
  start: '启动',
  stop: '停止',
  startRun: '启动运行命令',
  stopRun: '停止运行命令',
  openLink: '打开 {{address}}',
  notStarted: '运行命令尚未启动',
  noCommand: '此项目没有运行命令',
  noCommandText: '它在此任务的文件夹中、用此任务自己的端口启动你的应用，例如开发服务器。',
  setCommand: '设置运行命令',
  state: {
    launching: '正在启动',
    running: '运行中',
    stopping: '正在停止',
    ended: '已停止',
    failed: '无法启动',
  },
  exitCode: '已退出（退出码 {{code}}）',
};
