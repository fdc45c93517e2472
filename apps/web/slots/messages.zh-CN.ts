import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  terminals: '终端',
  resize: '调整终端宽度',
  notRunning: '{{agent}} 没有在运行',
  exitCode: '（退出码 {{code}}）',
  signal: '（信号 {{signal}}）',
  search: '在终端中搜索',
  focusMode: '只显示此终端',
  showBoth: '显示两个终端',
  sendPrompt: '发送提示词',
  isItReady: '{{agent}} 可以接收提示词了吗？',
  promptWarning: '无论终端显示什么，Tandem 都会粘贴这段文字并按回车。请先在终端里处理登录或信任提示。',
  readySend: '已就绪，发送',
  keyRow: '终端按键',
  selectText: '选择文本',
  selectTextHint: '长按文字即可选择并复制。',
  key: {
    Escape: 'Esc',
    Tab: 'Tab',
    Enter: '回车',
    CtrlC: 'Ctrl-C',
    ArrowLeft: '左',
    ArrowUp: '上',
    ArrowDown: '下',
    ArrowRight: '右',
  },
};
