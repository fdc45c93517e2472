import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  try: '试用演示',
  about: '在示例仓库中运行脚本化的智能体。无需账号，也不会改动你的文件。',
  importTitle: '从 coordinate-agents 导入',
  importText: '它在 {{name}} 中的默认任务会成为这里已关闭的任务，可以重新打开。它自己的文件保持不变。',
  importAction: '导入',
  outcome: '已导入：{{imported}}。已跳过：{{skipped}}。',
  commandsText: '仓库的 .agent-bus/config.json 中有以下智能体命令。保存后，Tandem 会在所有项目中运行它们。',
  replaces: '将取代：{{command}}',
  saveCommands: '保存这些命令',
  commandsSaved: '命令已保存，可以在设置中修改。',
  done: '完成',
};
