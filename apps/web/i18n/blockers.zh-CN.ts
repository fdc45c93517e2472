import type { BlockerMessages } from './catalog-messages.ts';

/** `next` stays empty where a button says all there is to do. */
const entry = (reason: string, next = '') => ({ reason, next });

const answerIt = '请在终端里回答；Tandem 不会替你作答。';
const limitReason = '{{agent}} 已达到用量限制，将于 {{time}} 重置。';
const quotaReason = '{{agent}} 已达到用量限制，Tandem 不知道何时重置。';

export const zhCN: BlockerMessages = {
  ready: entry('任务已就绪。', '直接在终端里输入即可。'),
  archived: entry('任务已归档。'),
  closing: entry('任务正在等待其进程结束。', '最多只需几秒。'),
  closed: entry('任务已关闭，对话已保存。'),
  closedUnbound: entry('任务在 {{planner}} 保存对话之前就已关闭。'),
  closedInConflict: entry('任务在 {{planner}} 切换到另一个对话之后被关闭。'),
  closedCustom: entry('任务已关闭。'),
  removingWorktree: entry('正在移除此任务的工作树。', '请等待 Git 完成。'),
  worktreeRemoved: entry('此任务的工作树已被移除，无法再次打开。', '如需继续，请新建任务。'),

  conflict: entry('{{planner}} 切换到了另一个对话。'),
  plannerExited: entry('{{agent}} 没有在运行。'),
  plannerExitedUnbound: entry('{{agent}} 在保存对话之前就已结束。'),
  plannerLaunchFailed: entry('{{agent}} 未能启动。'),
  executorExited: entry('执行者 {{agent}} 没有在运行。'),
  executorLaunchFailed: entry('执行者 {{agent}} 未能启动。'),
  launchFailed: entry('{{agent}} 未能启动。'),
  terminalLaunchFailed: entry('{{agent}} 未能启动。'),
  terminalExited: entry('{{agent}} 已结束。'),
  roleUncertain: entry('无法确定 {{agent}} 是否收到了角色说明。', '角色说明不会再次输入，请先关闭任务，再重新打开。'),
  plannerWithoutRole: entry('{{agent}} 在收到角色说明之前离开了启动流程，因此不会向它发送任何内容。'),
  executorWithoutRole: entry('执行者 {{agent}} 在收到角色说明之前离开了启动流程，因此不会向它发送任何内容。'),

  launching: entry('正在拉起 {{agent}}。', '通常只需片刻。'),
  starting: entry('{{agent}} 正在启动。', '通常只需几秒。'),
  overdue: entry('{{agent}} 显示的画面 Tandem 无法识别。', '请查看它的终端；如果它已在等待输入，就标记为就绪。'),

  login: entry('{{agent}} 正在请你登录。', answerIt),
  trust: entry('{{agent}} 正在询问是否信任此文件夹。', answerIt),
  update: entry('{{agent}} 提示有可用更新。', answerIt),
  permission: entry('{{agent}} 正在请求你的许可。', answerIt),
  question: entry('{{agent}} 正在向你提问。', answerIt),
  limit: entry('{{agent}} 正在询问如何处理用量限制。', answerIt),
  picker: entry('{{agent}} 打开了一个菜单。', '请在终端里选择或关闭它。'),
  conversationLocked: entry('此对话已在另一个程序中打开。', '请先在那里关闭，再到 {{agent}} 的终端里重试。'),
  conversationArchived: entry('此对话已在 {{planner}} 中归档。', '请在 {{agent}} 的终端里取消归档。'),
  conversationList: entry('{{agent}} 正显示对话列表。', '请在终端里打开此任务的对话。'),
  other: entry('{{agent}} 有问题要问你。', answerIt),

  otherConversation: entry('{{planner}} 正显示另一个对话，因此不会向它发送任何内容。'),
  roundInterrupted: entry('执行者在 {{round}} 进行到一半时结束了。'),
  roundUnreviewed: entry('{{round}} 已完成，但 {{planner}} 没有在审查。'),
  executorQuiet: entry('{{agent}} 已空闲，却没有汇报 {{round}}。'),
  awaitsApproval: entry('{{round}} 的指令等待你批准。', '可以发送、修改或驳回。'),
  questionOpen: entry('{{agent}} 就 {{round}} 提出了一个问题。', '{{planner}} 会回答，你也可以先回答。'),
  closedSubtask: entry('该子任务已结束，或其父任务已关闭。', '它的轮次和差异仍可查看。'),
  subtaskNeedsUser: entry('{{subtask}} 需要你处理。'),
  subtaskLimited: entry('{{subtask}} 的执行者已达到用量上限，将于 {{time}} 重置。', '重置后它会继续。'),
  subtaskUnreviewed: entry('{{subtask}} 正在等待 {{planner}}，而它没有处理。'),
  questionUnanswered: entry('{{agent}} 就 {{round}} 提出了一个问题，{{planner}} 没有回答。'),
  stalled: entry(
    '{{agent}} 没有工作迹象，而 {{round}} 尚未结束。',
    '请查看它的终端：里面有草稿，或在等待后台命令，或画面无法识别。',
  ),
  plannerLimited: entry(limitReason, '届时会继续。'),
  executorLimited: entry(limitReason, '届时会继续。'),
  plannerOutOfQuota: entry(quotaReason, '请在重置后让它继续。'),
  executorOutOfQuota: entry(quotaReason, '请在重置后让它继续，或更换执行者。'),
  notContinued: entry('{{agent}} 本应在用量限制重置后自行继续，但没有继续。'),
  selectingFallback: entry('{{agent}} 已达到用量限制。', 'Tandem 正在查找备用执行者。'),
  backingOff: entry('{{agent}} 的回合因错误而结束。', 'Tandem 稍后会让它继续。'),
  turnFailed: entry('{{agent}} 的回合反复因错误而结束。'),
  signInFailed: entry('{{agent}} 未登录，或其凭据被拒绝。', '请先在它的终端里登录。'),
  executorOverrun: entry('{{agent}} 仍在处理已取消的 {{round}}。', '请在它的终端里中断。'),
  roundLimit: entry('智能体已在无人参与的情况下连续运行多轮，任务已自动暂停。'),
  paused: entry('投递已暂停。'),
  checking: entry('正在对 {{round}} 运行项目检查。', '结束后会通知 {{planner}}。'),

  deliveryUncertain: entry(
    '无法确定消息是否送达 {{agent}}。',
    '请查看它的终端：文字还在就按回车，没有就重新发送。如果它的回车已改绑，请在设置中填写它的提交键（submitKey）。',
  ),
  messageUnsent: entry('你的消息未发送，因为 {{agent}} 的会话已先结束。', '请重新发送，或忽略它。'),
  waitsForStartup: entry('有消息在等待 {{agent}} 完成启动。', '提示符出现后即发送。'),
  waitsForGit: entry('{{round}} 的指令在等待一个 Git 操作（如提交或合并）。', '操作结束后即发送。'),
  waitsForSetup: entry('{{round}} 的指令在等待工作树的初始化命令。', '命令结束后即发送。'),
  waitsForTurn: entry('有消息在等待 {{agent}} 结束当前回合。', '可以继续等待，也可以立即发送。'),
  waitsForLimit: entry('有消息在等待 {{agent}} 的用量限制重置。', '可以继续等待，也可以立即发送。'),
  waitsForEarlier: entry('发给 {{agent}} 的消息在等待前一条。', '消息按顺序发送。'),
  waitsForTask: entry('发给 {{agent}} 的通知在等待任务就绪。', '就绪后即发送。'),
  waitsForDraft: entry('{{agent}} 的输入框里有你的草稿，消息正在等待。', '请在终端里发送或清除草稿。'),
  waitsForDialog: entry('{{agent}} 正显示对话框，消息正在等待。', answerIt),
  waitsForPrompt: entry('你中断了 {{agent}}，消息正在等待。', '请给它下一条提示，或立即发送这条消息。'),
  waitsForKnownScreen: entry(
    'Tandem 无法识别 {{agent}} 的画面，消息正在等待。',
    '可以立即发送：Tandem 只粘贴，回车由你来按。',
  ),
};
