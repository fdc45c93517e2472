import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  reconnecting: '正在重新连接，期间的按键不会发送。',
  otherSize: '当前是另一个窗口的尺寸。',
  fit: '适应此窗口',
  ended: '已结束，这是最后的画面。',
  gone: '此终端已结束，画面不再保留。',
  find: '在终端中查找',
  previous: '上一个匹配项',
  next: '下一个匹配项',
  closeSearch: '关闭查找',
  noMatch: '无匹配项',
  matches: '{{index}} / {{total}}',
  manyMatches: '{{total}}+',
  openLink: '按住 {{key}} 并单击以打开 {{address}}',
  pasteTooLarge: '未粘贴：每次最多粘贴 {{limit}} MiB。',
  onlyImages: '只能把图片交给终端。其他文件请输入其路径。',
};
