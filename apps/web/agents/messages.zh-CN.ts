import type { Translation } from '../i18n/i18n.ts';
import type { Texts } from './messages.ts';

export const zhCN: Translation<Texts> = {
  planner: '规划者',
  executor: '执行者',
  removed: '已从设置中移除',
  automatic: '第一个已安装的',
  sandboxed: '有沙箱',
  notSandboxed: '无沙箱',
  notInstalled: '未安装',
  inSandbox: '{{agent}} 在沙箱中运行命令。',
  outsideSandbox: '{{agent}} 不使用沙箱，以你的权限运行命令。',
  plannerMissing: '规划和审查由 {{agent}} 负责，但找不到它的命令“{{command}}”。请先安装：',
  alternativePlanner: '或安装同样可以规划的 {{agent}}：',
  copyCommand: '复制命令',
  lookAgain: '重新查找',
  setCommand: '改用其他命令',
};
