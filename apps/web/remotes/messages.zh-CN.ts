import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  title: '机器',
  text: '在任何能用 ssh 登录的 Linux 或 macOS 机器上运行任务，它们会与本机的任务一起显示在这里。',
  connected: '已连接',
  adding: '正在添加',
  lastContact: '上次联系：',
  reconnect: '立即重连',
  check: '检查',
  checkTitle: '{{name}} 的环境',
  unreachableTitle: '无法连接到 {{name}}',
  unreachableText: '那里的智能体可能仍在工作。在此期间不会发送或排队任何操作，Tandem 会自动重连。',

  add: '添加机器',
  addText: 'Tandem 会通过 ssh 把自己复制过去并启动。那台机器只需要 Node.js 26、Git 和智能体。',
  addAction: '添加',
  addedTitle: '已连接到 {{name}}',
  name: '名称',
  nameHint: '显示在它的项目名之后，例如 shop@big。',
  destination: 'SSH 目标',
  destinationHint: 'ssh 无需提示即可登录的主机或别名。',
  sshConfig: 'SSH 配置文件',
  sshConfigHint: '可选。留空时 ssh 读取你平时的配置。',
  progress: '进度',
  done: '已完成',
  step: {
    connecting: '通过 ssh 连接',
    probing: '查找 Node.js 和 Git',
    copying: '复制 Tandem',
    starting: '启动服务器',
    checking: '查找智能体',
  },
  addProject: '在那里添加项目',

  remove: '移除',
  removeMachine: '移除 {{name}}',
  removeTitle: '移除 {{name}}？',
  removeText: '它的服务器和任务会继续在那里运行。它们将从此页面消失，再次添加这台机器后会重新出现。',
  removed_other: '已移除 {{name}}。它的 {{count}} 个打开的任务会继续在那里运行。',
  removedIdle: '已移除 {{name}}。它的服务器会继续在那里运行。',
};
