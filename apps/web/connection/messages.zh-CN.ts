import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  signedOut: '请通过链接打开 Tandem',
  needsLink: '在终端里运行这条命令，然后打开它打印的链接。之后此浏览器会被记住。',
  unreachable: 'Tandem 没有响应',
  startIt: '请用这条命令启动它，页面会自动连接。',
  reconnecting: '无法连接服务，正在重连…',
  copyCommand: '复制命令',
};
