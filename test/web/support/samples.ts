import { blockerCatalog, type BlockerCode } from '#machines/blocker-catalog';
import { actionNames, type ActionName } from '#machines/user-actions';
import type { Project } from '#protocol/project';
import type { AgentSummary } from '#protocol/settings';
import { Task, type BlockerView, type Slot } from '#protocol/task';

export const UUID = '0199a213-81c0-7800-8aa1-bbab2a035a53';

export const allowed = { allowed: true } as const;
export const refused = { allowed: false, code: 'TASK_CLOSED', guard: 'closed' } as const;

export const createProject = (changes: Partial<Project> = {}): Project => ({
  id: 'shop',
  name: 'shop',
  path: '/code/shop',
  machine: null,
  formerPaths: [],
  available: true,
  check: null,
  setup: null,
  run: null,
  customPrompt: null,
  approveRounds: false,
  ...changes,
});

export const agents: AgentSummary[] = [
  {
    name: 'codex',
    label: 'Codex',
    adapter: 'codex',
    command: 'codex',
    installed: true,
    sandboxed: true,
    canPlan: true,
    modelFields: ['model', 'effort'],
    effortLevels: [],
    installCommand: 'npm install -g @openai/codex',
  },
  {
    name: 'antigravity',
    label: 'Antigravity',
    adapter: 'antigravity',
    command: 'agy',
    installed: true,
    sandboxed: false,
    canPlan: false,
    modelFields: ['model', 'effort'],
    effortLevels: [],
    installCommand: null,
  },
  {
    name: 'claude',
    label: 'Claude Code',
    adapter: 'claude',
    command: 'claude',
    installed: false,
    sandboxed: false,
    canPlan: false,
    modelFields: ['model', 'effort'],
    effortLevels: [],
    installCommand: null,
  },
];

export const createBlocker = (code: BlockerCode, changes: Partial<BlockerView> = {}): BlockerView => ({
  ...blockerCatalog[code],
  code,
  since: Date.now(),
  until: null,
  slot: null,
  delivery: null,
  subtask: null,
  detail: null,
  ...changes,
});

export const createSlot = (label: string, changes: Partial<Slot> = {}): Slot => ({
  agent: label.toLowerCase(),
  label,
  model: null,
  effort: null,
  state: 'READY',
  activity: 'idle',
  sessionId: `${label}-1`,
  generation: 1,
  pid: 100,
  reading: null,
  exit: null,
  promptWaiting: false,
  markReady: refused,
  ...changes,
});

export const createEndedSlot = (label: string, state: Slot['state'] = 'EXITED') =>
  createSlot(label, { state, activity: null, pid: null });

export type Changes = Partial<Task> & { allows?: ActionName[] };

let lastVersion = 0;

/** Creates a Task, READY by default, validated against the API schema. Each call has a higher `version`. */
export function createTask(
  id: string,
  { allows = ['close', 'archive', 'pause', 'say', 'replaceExecutor'], ...changes }: Changes = {},
) {
  return Task.parse({
    id,
    position: id.charCodeAt(0),
    version: ++lastVersion,
    title: `Task ${id}`,
    mode: 'default',
    projectId: 'shop',
    cwd: '/code/shop',
    rootDirectory: '/code/shop',
    subdirectory: null,
    worktree: null,
    worktreeWarnings: [],
    port: 4100,
    shells: [],
    run: null,
    createdAt: Date.now(),
    state: 'READY',
    status: 'RUNNING',
    phase: changes.concerns?.some(({ needsUser }) => needsUser) ? 'blocked' : 'waiting',
    work: null,
    stoppedAt: null,
    keptBranch: null,
    merged: null,
    pullRequest: null,
    limit: null,
    lastMessage: null,
    result: null,
    diffSize: null,
    machine: null,
    unreachable: null,
    forwardedPort: null,
    parentId: null,
    subtasks: [],
    revision: 0,
    conversation: {
      state: 'bound',
      id: UUID,
      other: null,
      because: null,
      otherDirectory: null,
      otherTaskId: null,
      attested: false,
    },
    planner: { label: 'Codex', resumeCommand: 'codex resume', homeVariable: 'CODEX_HOME' },
    slots: { planner: createSlot('Codex'), executor: createSlot('Antigravity') },
    approveRounds: false,
    round: null,
    usage: { planner: null, executor: null },
    paused: null,
    deliveries: [],
    why: changes.concerns?.[0] ?? createBlocker('ready'),
    concerns: [],
    needsUser: changes.concerns?.some(({ needsUser }) => needsUser) ?? false,
    recovery: null,
    actions: Object.fromEntries(actionNames.map((name) => [name, allows.includes(name) ? allowed : refused])),
    ...changes,
  });
}

export const createClosedTask = (id: string, changes: Changes = {}) =>
  createTask(id, {
    state: 'CLOSED',
    status: 'CLOSED',
    phase: 'closed',
    slots: { planner: createEndedSlot('Codex', 'CLOSED'), executor: createEndedSlot('Antigravity', 'CLOSED') },
    concerns: [createBlocker('closed')],
    recovery: 'reopen',
    allows: ['reopen', 'archive'],
    ...changes,
  });

export const createUnboundTask = (id: string) =>
  createClosedTask(id, {
    conversation: {
      state: 'unavailable',
      id: null,
      other: null,
      because: 'noEvidence',
      otherDirectory: null,
      otherTaskId: null,
      attested: false,
    },
    concerns: [createBlocker('closedUnbound')],
    recovery: 'askForConversation',
    allows: ['restart', 'archive'],
  });
