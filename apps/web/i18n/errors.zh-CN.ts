import type { ErrorMessages } from './catalog-messages.ts';

const defineError = (message: string, next: string) => ({ message, next });

const cleanContext = '或新建任务以获得干净的上下文。';

export const zhCN: ErrorMessages = {
  TASK_ARCHIVED: defineError('此任务已归档。', '请先取消归档。'),
  TASK_CLOSED: defineError('此任务已关闭。', '请先重新打开。'),
  TASK_CUSTOM: defineError('自定义终端任务没有角色、轮次和对话。', '如需新的终端，请使用“重启两个终端”。'),
  TASK_NOT_READY: defineError('任务尚未就绪。', '标题下方的一行说明了它在等什么。'),
  TASK_NOT_ARCHIVED: defineError('此任务未归档。', '请先归档。'),
  TASK_CLOSING: defineError('此任务的进程还在结束中。', '请过几秒再试。'),
  TASK_NOT_FOUND: defineError('没有这个任务。', '它可能已被删除。'),
  TASK_AMBIGUOUS: defineError('有多个任务的 ID 以此开头。', '请输入更完整的 ID。'),
  TASK_UNREADABLE: defineError(
    '无法读取此任务的记录，记录已原样保留。',
    '请从备份恢复数据库，或基于它的对话新建任务。',
  ),
  NOTHING_TO_RECOVER: defineError('两个终端都在运行，无需重新打开。', '请直接继续使用，或先关闭任务。'),
  NOTHING_TO_CONTINUE: defineError('没有正在启动的终端。', '已结束的终端请使用“重新打开”。'),
  NOTHING_TO_TELL: defineError('没有轮次在等待这个智能体。', '请直接在它的终端里输入。'),
  RESTART_BOUND: defineError('重启两个终端会丢掉已保存的对话。', `请使用“重新打开”继续该对话，${cleanContext}`),
  ROLE_UNCERTAIN: defineError(
    '无法确定智能体是否收到了角色说明，而角色说明不会发送两次。',
    '请关闭任务，然后重新打开。',
  ),
  SLOT_NOT_FOUND: defineError(
    '此任务没有这个席位。',
    '请使用 planner 或 executor；自定义任务则是 terminal1 或 terminal2。',
  ),
  SLOT_NOT_LIVE: defineError('该终端没有在运行。', '请先重新打开或重启任务。'),
  SLOT_BLOCKED: defineError('该终端正显示对话框。', '请先在终端里回答。'),
  SESSION_ORPHANED: defineError(
    '此文件夹中还有一个不属于任何任务的终端在运行。',
    '请通过页面顶部的提示查看，然后结束或忽略它。',
  ),
  SESSION_NOT_FOUND: defineError('没有这个会话。', '请重新读取任务以获得当前会话。'),

  CONVERSATION_REQUIRED: defineError('此任务没有已保存的对话。', '请提供对话的 UUID，或重新开始。'),
  CONVERSATION_INVALID: defineError('这不是一个 UUID。', '请复制 {{resumeCommand}} 或 /status 显示的 36 个字符。'),
  CONVERSATION_NOT_FOUND: defineError(
    '{{Planner}} 没有该对话的记录。',
    `请检查 {{homeVariable}} 后重新打开，${cleanContext}`,
  ),
  CONVERSATION_AMBIGUOUS: defineError(
    '{{Planner}} 关于该对话的记录互相矛盾。',
    `请从 {{planner}} 的文件夹中移除多余的副本，${cleanContext}`,
  ),
  CONVERSATION_UNREADABLE: defineError(
    'Tandem 无法读取 {{Planner}} 中该对话记录的格式。',
    `请更新 Tandem，${cleanContext}`,
  ),
  CONVERSATION_NOT_PRIMARY: defineError('该 UUID 属于子智能体或旁支对话。', '请提供主对话的 UUID。'),
  CONVERSATION_WRONG_PROJECT: defineError('该对话属于另一个文件夹。', `请从它所在的文件夹打开，${cleanContext}`),
  CONVERSATION_MISMATCH: defineError('这不是此任务的对话。', '请使用已保存的对话，或基于另一个对话新建任务。'),
  CONVERSATION_TAKEN: defineError('该对话已被另一个任务占用。', '请重新打开那个任务，或将其归档并删除数据。'),
  CONVERSATION_CONFLICT: defineError(
    '{{Planner}} 在此任务中切换到了另一个对话。',
    '请使用“回到已保存的对话”，或在新任务中继续另一个对话。',
  ),
  NO_CONFLICT: defineError('{{Planner}} 并未离开已保存的对话。', '已结束的终端请使用“重新打开”。'),

  AGENT_NOT_FOUND: defineError('找不到智能体的命令。', '请安装它，或在设置中指定命令。'),
  LOGIN_SHELL_FAILED: defineError(
    '未能从登录 shell 读取项目的环境变量。',
    '请在项目目录里运行 tandem，或修正 shell 的启动文件。',
  ),
  AGENT_UNKNOWN: defineError('没有这个名字的智能体。', '请另选一个，或在设置中添加。'),
  AGENT_OPTION_REFUSED: defineError('智能体的某个参数不能使用。', '请在设置中移除它。'),
  CONFIG_INVALID: defineError('config.json 有错误。', '请修正该文件；Tandem 没有改动它。'),

  CLAIMS_MISSING: defineError('此进程不是由 Tandem 任务启动的。', '请在规划者或执行者的终端里运行该工具。'),
  CLAIMS_STALE: defineError('此进程不是该席位当前的会话。', '请重新读取任务。'),
  CLAIMS_WRONG_SLOT: defineError('该工具属于另一个智能体。', '请只使用自己角色的工具。'),
  SOCKET_DENIED: defineError(
    '沙箱阻止了此命令访问 Tandem 的套接字。',
    '请允许 workspace-message 在沙箱外运行，然后重试。',
  ),

  ROUND_OPEN: defineError('还有一轮尚未结束。', '请先给出结论或取消它。'),
  USER_NOTE_UNREAD: defineError('用户对某一轮写了说明，但尚未送达规划者。', '请发送、重新发送或撤回该说明。'),
  QUESTION_OPEN: defineError('执行者有一个问题尚未回答。', '请先回答。'),
  NO_QUESTION: defineError('执行者在本轮没有提出这个问题。', '请查看该轮次。'),
  INSTRUCTION_UNAPPROVED: defineError('本轮的指令正在等待用户批准。', '请先接受或驳回。'),
  NOTHING_TO_APPROVE: defineError('没有等待批准的指令。', '请查看当前轮次。'),
  ROUND_STALE: defineError('这不是当前轮次。', '请查看当前轮次。'),
  ROUND_NOT_YOURS: defineError('该轮次不是发给这个执行者的。', '请等待新的指令。'),
  ROUND_TRANSITION: defineError('该轮次无法从当前状态转到那里。', '请先查看它的状态。'),
  ROUND_NOT_FOUND: defineError('此任务没有这个轮次。', '请在侧边面板中查看轮次。'),
  REVISION_STALE: defineError('该轮次在此之后已有变化。', '请重新查看。'),

  DELIVERY_NOT_FOUND: defineError('没有这条投递。', '它可能已被发送或撤回。'),
  DELIVERY_NOT_WAITING: defineError('这条投递已不在等待。', '如果没有送达，请重新发送。'),
  DELIVERY_PENDING: defineError('已有一条投递正发往该终端。', '请等待，或撤回它。'),
  DELIVERY_UNSAFE: defineError('终端正显示对话框、草稿或另一个对话。', '请先在终端里处理。'),
  DELIVERY_ROLE: defineError('角色说明只由 Tandem 发送，且只发一次。', '如果终端已停在提示符，请将其标记为就绪。'),
  DELIVERY_QUEUE_FULL: defineError('等待中的投递太多。', '请放行或撤回一些。'),

  PROJECT_NOT_FOUND: defineError('没有这个项目。', '请重新添加它的文件夹。'),
  PROJECT_IN_USE: defineError('此项目还有打开的任务。', '请先全部关闭。'),
  FOLDER_NOT_FOUND: defineError('该文件夹不存在。', '请检查路径。'),
  NOT_A_REPOSITORY: defineError('该文件夹不在 Git 仓库中。', '请在那里运行 `git init`，或另选一个文件夹。'),
  GIT_MISSING: defineError('无法启动 Git。', '请安装 Git 2.38 或更高版本，然后重新启动 Tandem。'),
  GIT_FAILED: defineError('Git 执行失败。', '请按 Git 的提示处理后重试。'),
  DIFF_UNAVAILABLE: defineError('该轮次没有差异记录。', '请改为查看任务的变更。'),
  COMMENT_NOT_FOUND: defineError('没有这条评论。', '它可能已被发送或删除。'),
  COMMENTS_CHANGED: defineError('消息已不是你看到的那一条。', '请重新查看后再发送。'),
  COMMENTS_FULL: defineError('一条消息已容不下更多评论。', '请先发送现有的评论，再继续。'),
  NO_WORKTREE: defineError('此任务没有工作树。', '请在项目文件夹中直接使用 Git。'),
  WORKTREE_NO_COMMIT: defineError(
    '工作树要从一个提交开始，而此仓库还没有提交。',
    '请先提交一次，或在项目文件夹中开始任务。',
  ),
  WORKTREE_REMOVED: defineError('此任务的工作树已被移除。', '如需继续，请新建任务。'),
  WORKTREE_IN_USE: defineError('此工作树中还有打开的任务。', '请先关闭它。'),
  WORKTREE_NOT_EMPTY: defineError('移除工作树会丢失文件。', '请先保存它们，或加上 --force。'),
  WORKTREE_CHANGED: defineError('在你查看将丢失的内容之后，工作树又有了变化。', '请重新查看列表后再移除。'),
  WRONG_BRANCH: defineError('当前检出的是另一个分支。', '请切换回该分支后重试。'),
  NOTHING_TO_COMMIT: defineError('工作树没有未提交的变更。', '如果它有提交，请合并。'),
  NOTHING_TO_MERGE: defineError('基础分支已包含此分支的全部提交。', '请先提交一些内容。'),
  UNCOMMITTED_WORK: defineError('存在未提交的变更。', '未做任何改动。请先提交或移走它们，再合并。'),
  MERGE_CONFLICT: defineError('合并会产生冲突。', '未做任何改动。请把基础分支合并进工作树，在那里解决冲突后重试。'),
  HOOKS_CHANGED: defineError('任务开始后，Git 钩子发生了变化。', '未做任何改动。请先查看，再确认运行或跳过它们。'),
  IGNORED_FILES_ADDED: defineError(
    '这会加入 Git 曾忽略的文件，其中可能含有密钥。',
    '未做任何改动。请把它们排除在分支之外，或确认加入。',
  ),
  GITLINK_DANGLING: defineError(
    '分支中的 gitlink 指向一个只存在于工作树中的提交。',
    '未做任何改动。请推送子模块的提交，或用 `git rm --cached` 移除该 gitlink 后提交。',
  ),
  EXECUTOR_BUSY: defineError('执行者仍在处理本轮工作，文件可能只写了一半。', '请等待它报告，或取消本轮并中断执行者。'),
  DIRECTORY_BUSY: defineError(
    '项目目录中有另一个任务的轮次尚未结束，合并会被算作它的工作。',
    '请在该轮次结束后再合并。',
  ),
  GIT_ACTION_RUNNING: defineError('此任务的一个 Git 操作（如提交或合并）仍在运行。', '请等它结束后再试。'),
  SETUP_RUNNING: defineError('工作树的初始化命令仍在运行，可能正在写入文件。', '请等它结束。等待中的指令届时会发送。'),
  WORKTREE_PRESENT: defineError('此任务的工作树还在。', '请先移除工作树。'),

  LOG_ENTRY_NOT_FOUND: defineError('任务的日志里已经没有这条记录。', '请选择另一条。'),
  LOG_INVALID: defineError('这不是导出的任务日志。', '请用 `tandem task export` 导出。'),

  TOO_LARGE: defineError('内容太大。', '请缩短，或把文字放进文件并给出文件名。'),
  INVALID_INPUT: defineError('请求无效。', '请修正后重试。'),
  NOT_FOUND: defineError('此地址没有内容。', '可用的操作见 /api/openapi.json。'),
  UNAUTHORIZED: defineError('令牌或链接缺失、有误或已用过。', '请运行 `tandem` 获取新链接。'),
  FOREIGN_ORIGIN: defineError(
    '请求中的主机或来源不是这个 Tandem。',
    '请打开 `tandem` 打印的链接，或把来源加入 config.json 的 `origins`。',
  ),
  STORAGE_FAILED: defineError('无法写入数据库，因此没有任何改动。', '请释放一些磁盘空间后重试。'),
  DATABASE_TOO_NEW: defineError('数据库由更新版本的 Tandem 写入，未作改动。', '请更新 Tandem。'),
  DATABASE_DAMAGED: defineError('无法读取数据库。', '请从备份恢复；或将其移走，再用已有的对话新建任务。'),
  DATA_FOLDER_UNUSABLE: defineError('无法使用数据目录。', '请修正其权限，或将 TANDEM_HOME 设为其他目录。'),
  HOST_INCOMPATIBLE: defineError(
    '正在运行的终端属于另一个版本的 Tandem。',
    '在可以中断智能体时，先运行 `tandem stop --all`，再运行 `tandem`，然后重新打开任务。',
  ),
  HOST_UNRESPONSIVE: defineError(
    '承载终端的会话宿主没有响应。',
    '如果它的进程（host.js）已被挂起，请用 `kill -CONT PID` 恢复。否则请结束该进程（智能体也会随之结束），然后重新打开任务。',
  ),
  PORT_IN_USE: defineError('端口已被占用。', '请用 --port 另选一个，或用 --port 0 自动选择。'),
  SERVER_DOWN: defineError('Tandem 服务没有在运行。', '请用 `tandem` 启动。'),
  SERVER_SILENT: defineError(
    'Tandem 服务正在运行，但没有响应。',
    '如果它被挂起，请用 `fg` 恢复；或结束它，智能体会继续运行。',
  ),
  WAIT_TIMEOUT: defineError('任务未能按时到达该状态。', '标题下方的一行说明了它在等什么。'),
  INTERNAL: defineError('Tandem 遇到了意外错误。', '请查看数据文件夹中的 server.log 并反馈。'),
};
