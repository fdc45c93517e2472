import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  title: '重新打开任务',
  noneSaved: '此任务没有已保存的对话。可以选择一个对话或粘贴其 UUID，或用全新的终端重新开始。',
  notResumed: '未能恢复 {{planner}}',
  stillSaved: '任务仍保留着它的对话，也没有打开别的对话来代替。',
  seeTerminal: '它的终端里有最后的输出。',
  uuid: '对话 UUID',
  whereToFind: '{{planner}} 退出时会打印它，/status 里也能看到。',
  resume: '继续对话',
  startFresh: '重新开始',
  newTask: '改为新建任务',
};
