import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  showSidebar: '显示任务列表',
  drawer: '导航',
  inbox: '收件箱',
  shortcut: {
    palette: '命令面板',
    inbox: '前往收件箱',
    newTask: '新建任务',
    nextMarked: '前往下一个需要你的任务',
    otherTerminal: '切换到另一个终端',
    focusMode: '显示单个或两个终端',
    panel: '前往侧边面板，或隐藏它',
    sidebar: '前往任务列表，或隐藏它',
  },

  palettePlaceholder: '前往任务，或运行命令…',
  results: '结果',
  openTasks: '打开的任务',
  otherTasks: '其他任务',
  commands: '命令',
  projects: '项目',
  nothingMatches: '没有匹配项。',
  show: '显示{{view}}',
  largerFont: '增大终端字号',
  smallerFont: '减小终端字号',
  addProject: '添加项目',
  settings: '设置',

  welcome: '两个编程智能体，结对工作',
  welcomeText: '它们各自运行在自己的终端里，使用你自己的登录和设置。你随时可以向任何一方输入。',
  steps: {
    plan: { title: '规划者规划', text: '告诉它你想要什么。整个任务期间，它都保持同一个对话。' },
    execute: {
      title: '执行者实现',
      text: 'Antigravity、Claude Code、Gemini CLI、opencode 或 Codex，每次完成一轮。',
    },
    review: { title: '规划者审查', text: '它阅读差异，然后通过或要求修改。任务可以关闭，改天再重新打开。' },
  },
  addFirstProject: '添加第一个项目',
  orFromShell: '也可以在任意 Git 仓库中运行“tandem”。',
};
