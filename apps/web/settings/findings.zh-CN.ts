import type { findingMessages } from '#protocol/finding-catalog';

const entry = (detail: string, remedy = '') => ({ detail, remedy });

const elsewhere = '或把 TANDEM_HOME 设为另一个文件夹。';
const installGit = '请安装 Git {{oldest}} 或更高版本，并加入 PATH。';

export const zhCN: typeof findingMessages = {
  node: entry('{{version}}，位于 {{path}}'),

  git: entry('{{version}}'),
  gitTooOld: entry('{{version}}', installGit),
  gitFailed: entry('`git --version` 运行失败（{{cause}}）。', installGit),

  terminal: entry('程序已在新的伪终端中成功运行。'),
  terminalFailed: entry(
    '无法使用伪终端：{{cause}}',
    '请用当前的 Node.js 重新安装 Tandem。在容器中，请确认已挂载 /dev/pts。',
  ),

  folder: entry('{{path}}'),
  folderToBeMade: entry('{{path}}，将在首次启动时创建'),
  folderIsFile: entry('{{path}} 不是文件夹。', `请把它移走，${elsewhere}`),
  folderReadOnly: entry('无法写入 {{path}}。', `请授予写权限，${elsewhere}`),
  folderShared: entry('其他用户可以查看 {{path}}。', '请用 `chmod 700` 将其设为私有。'),
  databaseUnusable: entry('{{cause}}', '请从备份恢复，或将其移走。如果是较新的格式，请更新 Tandem。'),

  settings: entry('{{path}}：{{planner}} 规划，{{executor}} 执行。'),
  settingsInvalid: entry('文件有错误：{{cause}}', '请修正该文件。在此之前无法启动智能体，这里检查的是默认设置。'),

  sandbox: entry('已在沙箱中运行一条命令。{{planner}} 规划时，检查在该沙箱中运行。'),
  sandboxFailed: entry(
    '沙箱无法使用：{{cause}}',
    '在 Linux 上请安装 bubblewrap 和 ripgrep，并允许用户命名空间。在此之前，{{planner}} 规划时不会运行需要沙箱的检查。',
  ),

  agentInSandbox: entry('{{version}}，位于 {{path}}；在沙箱中运行命令'),
  agentWithoutSandbox: entry('{{version}}，位于 {{path}}；运行命令时没有沙箱'),
  agentGeneric: entry('{{path}}；运行命令时没有沙箱'),
  agentAbsent: entry('未安装。'),
  agentMissing: entry('找不到命令：{{cause}}', '请安装它，或在 config.json 中设置 agents.{{agent}}.command。'),
  plannerMissing: entry(
    '找不到命令：{{cause}}',
    '请安装它，或安装同样可以规划的 {{alternative}}（`{{installCommand}}`），或在 config.json 中设置 agents.{{agent}}.command。',
  ),
  agentOptionRefused: entry('有参数不能使用：{{cause}}', '请从 config.json 中移除它。'),
  agentFailed: entry(
    '无法获得 {{path}} 的版本（{{cause}}）。',
    '请带 --version 运行它以查看原因，并检查 config.json 中的 agents.{{agent}}。',
  ),
};
