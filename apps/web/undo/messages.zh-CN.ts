import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  undone: '已撤销',
  undo: {
    action: '撤销',
    title: '撤销第 {{number}} 轮',
    text: '在工作区中还原这一轮的改动。之后的编辑、提交和暂存区保持不变，也可以重做。',
    done: '第 {{number}} 轮已撤销。',
    subtaskTitle: '撤销 {{subtask}} 的集成',
    subtaskDone: '{{subtask}} 的集成已撤销。',
  },
  redo: {
    action: '重做',
    title: '重做第 {{number}} 轮',
    text: '恢复被撤销的内容。之后的编辑、提交和暂存区保持不变。',
    done: '第 {{number}} 轮已重做。',
    subtaskTitle: '重做 {{subtask}} 的集成',
    subtaskDone: '{{subtask}} 的集成已重做。',
  },
  status: { added: '创建', modified: '修改', deleted: '删除', renamed: '重命名' },
  keepsEdits: '保留之后的编辑',
  more: '另有 {{count}} 个',
  noFiles: '没有文件会改变。',
  conflicts: '这些文件与之后的编辑冲突。请先撤销之后的轮次，或还原那些编辑。',
  notKept: 'Tandem 没有保存这些文件的确切内容，因此无法还原这一轮。',
};
