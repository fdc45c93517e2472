import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  dismiss: '关闭提示',
  cancel: '取消',
  save: '保存',
  saved: '已保存',
  retry: '重试',
  loading: '加载中',
  notLoaded: '无法加载',
  showMore: '显示更多',
  showLess: '收起',
  copied: '已复制',
  notCopied: '浏览器不允许复制。请选中文字后手动复制。',
  openTask: '打开“{{title}}”',
  justNow: '刚刚',
};
