/** Random user and agent actions for a chaos run, and the log of the operations that Tandem acknowledged. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { AppError } from '#protocol/errors';
import type { Task } from '#protocol/task';
import type { Tandem } from '../support/tandem.ts';
import { isAlive } from './alive.ts';
import type { SeededRandom } from './seeded-random.ts';

const WAIT_POLL_INTERVAL_MS = 25;

export const createOperationLog = () => ({
  /** Every Task that an answer showed. */
  views: [] as Task[],
  /** Each text carries a mark of its own, such as `mark-17.` */
  texts: [] as { task: string; marker: string; queued?: { round: string; status?: string } }[],
  /** The marks of the user's messages and notes, which are for the planner. */
  messages: [] as { task: string; marker: string }[],
  /** The marks of the user's answers, which are for the executor or else for the planner. */
  answers: [] as { task: string; marker: string }[],
  /** The texts that were offered to the user again, and were not resent. */
  offered: [] as string[],
  /** The calls with `wait`, and the notices that they returned. */
  waitingCalls: [] as Promise<unknown>[],
  returnedNotices: [] as { task: string; session: string; text: string }[],
  faults: [] as string[],
  markerCount: 0,
});
export type OperationLog = ReturnType<typeof createOperationLog>;

export const listOffers = ({ deliveries }: Task) =>
  deliveries.filter(({ kind, waitsFor }) => kind === 'message' && waitsFor?.remedy === 'resend');

export async function recordOffer({ api }: Tandem, operationLog: OperationLog, id: string, delivery: string) {
  operationLog.offered.push((await api('deliveryText', { id, delivery })).text);
}

/** Calls a tool as the slot's latest agent would from its shell, whether or not that one is still alive. */
export async function runAgentTool({ scripted, runHelper }: Tandem, { task, slot, tool, options, input = '' }) {
  const launch = scripted.listEntries('launch', { task, slot }).at(-1);
  if (!launch) return;
  const thread = scripted.listEntries('conversation', { session: launch.session }).at(-1)?.id;
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  const { code, stdout, stderr } = await runHelper([tool, ...args, '--json'], {
    env: { ...launch.env, CODEX_THREAD_ID: thread },
    input,
  });
  // With a Session's claims it counts as one of that Session's processes, and is ended with them.
  if (code === -1) return;
  if (stderr || !stdout) throw new Error(`workspace-message ${tool} failed: ${stderr}`);

  const { error, ...result } = JSON.parse(stdout);
  if (error) throw new AppError(error.code);
  return { ...result, session: launch.session };
}

/** `runRandomAction` does one random thing to a Task. */
export function createRandomClient(tandem: Tandem, operationLog: OperationLog, random: SeededRandom) {
  const { api, scripted } = tandem;
  const findLatestLaunch = (task: string, slot: string) => scripted.listEntries('launch', { task, slot }).at(-1);

  function recordView(view: Task) {
    operationLog.views.push(view);
    return view;
  }

  async function sendWithMarker(task: string, send: (text: string) => Promise<Task>) {
    const marker = `mark-${++operationLog.markerCount}.`;
    recordView(await send(marker));
    operationLog.texts.push({ task, marker });
    return marker;
  }

  async function sendMessage(task: string, send: (text: string) => Promise<Task>) {
    operationLog.messages.push({ task, marker: await sendWithMarker(task, send) });
  }

  /** Races with the planner's own verdict and its next dispatch. */
  async function requestChanges(id: string) {
    const round = recordView(await tandem.getTask(id)).round?.id;
    if (round)
      await sendMessage(id, (summary) => api('roundReview', { id, round, verdict: 'changes-requested', summary }));
  }

  /** Resends an unsent message. An uncertain one is dismissed, because it may have been received. */
  async function resolveOffer(id: string) {
    const [offer] = listOffers(recordView(await tandem.getTask(id)));
    if (!offer) return;
    const isUncertain = offer.state === 'uncertain';
    if (isUncertain) await recordOffer(tandem, operationLog, id, offer.id);
    recordView(await api(isUncertain ? 'deliveryWithdraw' : 'deliveryResend', { id, delivery: offer.id }));
  }

  async function callTool(task: string, slot: string, tool: string, options: Record<string, string> = {}) {
    const marker = `mark-${++operationLog.markerCount}.`;
    const result = await runAgentTool(tandem, { task, slot, tool, options, input: marker });
    if (!result) return;
    const { queued, repeated, notice, text, session } = result;
    if (notice) operationLog.returnedNotices.push({ task, session, text: text.split('\n\n# ')[0] });
    if (!repeated)
      operationLog.texts.push({
        task,
        // With `next`, only the dispatch is sure to be new: the verdict may repeat the user's.
        marker: options.next ?? marker,
        ...(queued && { queued: { round: options.round, status: options.status } }),
      });
  }

  /** Half of the planner's calls wait. Most of those are given an outcome at once, and the others meet random actions. */
  async function callPlannerTool(task: string, tool: string, options: Record<string, string> = {}) {
    if (random.nextInt(2) === 0) return callTool(task, 'planner', tool, options);
    const callEnd = new AbortController();
    const call = callTool(task, 'planner', tool, { ...options, wait: 'true' }).catch(recordFault);
    operationLog.waitingCalls.push(call.finally(() => callEnd.abort()));
    if (random.nextInt(4) > 0) await endWaitedRound(task, callEnd.signal);
  }

  /** A server lives for too short a time to end a wait by chance, so this acts as soon as the planner's call waits. */
  async function endWaitedRound(id: string, signal: AbortSignal) {
    for (; !signal.aborted; await sleep(WAIT_POLL_INTERVAL_MS)) {
      const { slots, round } = await tandem.getTask(id);
      if (slots.planner.activity !== 'waiting') continue;
      if (round.delivery === 'submitted') return sendReport(id, round.id, false);
      if (round.awaitsApproval) return sendMessage(id, (note) => api('roundReject', { id, round: round.id, note }));
      if (random.nextInt(8) === 0)
        return sendMessage(id, (summary) => api('roundCancel', { id, round: round.id, summary }));
    }
  }

  function recordFault(error) {
    if (error instanceof AppError && error.code !== 'INTERNAL') return;
    // Between two servers there is no address to read, and an agent can end by itself just before it is killed.
    if (error.code !== 'ENOENT' && error.code !== 'ESRCH') operationLog.faults.push(String(error.stack));
  }

  async function sendReport(task: string, round: string, shouldAsk: boolean) {
    const wasReceived = scripted
      .listPrompts({ task, slot: 'executor' })
      .some((text) => text.includes(`[Tandem] Round ${round}\n`));
    if (wasReceived && shouldAsk) await callTool(task, 'executor', 'ask', { round });
    else if (wasReceived)
      await callTool(task, 'executor', 'report', {
        round,
        status: random.pickItem(['working', 'done', 'done', 'done', 'failed']),
      });
  }

  /** The planner and the user race to answer. */
  async function answerQuestion(id: string, round: string) {
    if (random.nextInt(2) === 0) await callPlannerTool(id, 'answer', { round });
    const marker = await sendWithMarker(id, (text) => api('roundAnswer', { id, round, text }));
    operationLog.answers.push({ task: id, marker });
  }

  function decideOnInstruction(id: string, round: string) {
    return random.pickItem([
      async () => recordView(await api('roundAccept', { id, round })),
      () => sendWithMarker(id, (instruction) => api('roundAccept', { id, round, instruction })),
      () => sendMessage(id, (note) => api('roundReject', { id, round, note })),
    ])();
  }

  /** Does what the round needs next, which keeps rounds moving among all the disturbances. */
  async function advanceRound(id: string) {
    // While the server is down, use the last recorded view of the Task.
    const view = await tandem
      .getTask(id)
      .then(recordView, () => operationLog.views.findLast((known) => known.id === id));
    const { status, interrupted, id: round } = view?.round ?? {};
    if (view?.round?.awaitsApproval) return decideOnInstruction(id, round);
    if (view?.round?.question && tandem.isServing()) return answerQuestion(id, round);
    // Every other round begins with a question.
    if (!interrupted && (status === 'SENT' || status === 'WORKING'))
      return sendReport(id, round, view.round.questionCount === 0 && /[13579]$/.test(round));
    if (view?.state !== 'READY' || !tandem.isServing()) return;
    if (status !== 'DONE') return callPlannerTool(id, 'dispatch');
    const next = random.nextInt(2) === 0 && { next: `mark-${++operationLog.markerCount}.` };
    return callPlannerTool(id, 'review', {
      round,
      verdict: random.pickItem(['approved', 'changes-requested']),
      ...next,
    });
  }

  /** Makes the planner's turns fail with `kind`, or succeed again. A limit resets within about a second. */
  async function setTurnError(id: string, kind?: string) {
    const resetsAt = kind === 'usageLimit' ? (Math.floor(Date.now() / 1000) - 2) * 1000 : undefined;
    const turnError = kind ? { kind, message: `A turn failed: ${kind}.`, resetsAt } : null;
    const launch = findLatestLaunch(id, 'planner');
    // The planner can end at any moment.
    if (launch && isAlive(launch))
      void scripted
        .getAgent(id, 'planner', launch.generation)
        .behave({ turnError })
        .catch(() => {});
  }

  async function finishTask(id: string) {
    const { round } = recordView(await tandem.getTask(id));
    await callTool(id, 'planner', 'finish', { title: 'Result', ...(round && { round: round.id }) });
  }

  async function closeTask(id: string) {
    const started = scripted.listEntries('launch', { task: id });
    const taskBeforeClose = recordView(await tandem.getTask(id));
    recordView(await api('workspaceTaskClose', { id }));
    // Another client can have closed it first, and that one waits for the same processes.
    for (const { pid, session } of started) {
      if (isAlive({ pid, session }))
        operationLog.faults.push(`${session} (pid ${pid}) outlived the Close of a ${taskBeforeClose.state} Task.`);
    }
  }

  /** Applies the remedy that the Task suggests. */
  async function applyRemedy(id: string) {
    const { concerns, paused, recovery, actions, round } = recordView(await tandem.getTask(id));
    if (recovery === 'askForConversation' && actions.restart.allowed)
      return recordView(await api('workspaceTaskRestart', { id }));
    if (recovery) return recordView(await api('workspaceTaskResume', { id }));
    if (actions.retry.allowed && random.nextInt(8) === 0) return recordView(await api('workspaceTaskRetry', { id }));
    if (paused) return recordView(await api('workspaceTaskUnpause', { id }));
    if (concerns.some(({ code }) => code === 'roleUncertain')) return closeTask(id);
    // The server was killed between pasting a delivery and submitting it.
    const slot = concerns.find(({ code }) => code === 'waitsForDraft' || code === 'deliveryUncertain')?.slot;
    if (slot) await api('slotKeys', { id, slot, text: random.pickItem(['\r', '\x15']) });
    if (round?.delivery === 'uncertain' && random.nextInt(4) === 0) {
      recordView(await api('roundCancel', { id, round: round.id }));
    }
  }

  function killAgent(id: string) {
    const launch = findLatestLaunch(id, random.pickItem(['planner', 'executor']));
    if (launch && isAlive(launch)) process.kill(launch.pid, 'SIGKILL');
  }

  async function toggleShell(id: string) {
    const [shell] = recordView(await tandem.getTask(id)).shells;
    await (shell ? api('shellClose', { id, shell: shell.name }) : api('shellOpen', { id }));
    recordView(await tandem.getTask(id));
  }

  async function createWorktreeTask() {
    await api('workspaceTaskCreate', { project: tandem.repository, worktree: true, custom: ['true', 'true'] });
  }

  /** Commits a new file in the newest worktree, updates it and squashes it. Each commit's subject is unique. */
  async function finishWorktreeTask() {
    const { id, cwd } = (await api('workspaceTaskList', {})).items.find(({ worktree }) => worktree) ?? {};
    if (!id || !cwd) return;
    const name = `work-${++operationLog.markerCount}`;
    await writeFile(join(cwd, name), '');
    await api('worktreeCommit', { id, message: `Add ${name}` });
    await api('worktreeUpdate', { id });
    await api('worktreeMerge', { id, squash: true, message: `Squash ${name}` });
  }

  /** Closes the oldest Task that has a worktree, and removes the worktree. */
  async function retireWorktreeTask() {
    const { items } = await api('workspaceTaskList', {});
    const { id } = items.findLast(({ worktree }) => worktree) ?? {};
    if (!id) return;
    await api('workspaceTaskClose', { id });
    await api('worktreeRemove', { id, token: (await api('worktreeLosses', { id })).token });
  }

  const actions: [weight: number, action: (id: string) => unknown][] = [
    [120, advanceRound],
    [80, applyRemedy],
    [20, resolveOffer],
    [10, (id) => sendMessage(id, (text) => api('workspaceTaskSay', { id, text }))],
    [10, requestChanges],
    [4, (id) => sendWithMarker(id, (title) => api('workspaceTaskRename', { id, title }))],
    [3, async (id) => recordView(await api('workspaceTaskResume', { id }))],
    [10, async (id) => recordView(await api('workspaceTaskSetApproval', { id, enabled: random.nextInt(2) === 0 }))],
    [6, finishTask],
    [6, (id) => setTurnError(id, random.pickItem(['usageLimit', 'usageLimit', 'server', 'auth']))],
    [12, (id) => setTurnError(id)],
    [3, closeTask],
    [4, toggleShell],
    [6, (id) => api(random.pickItem(['runStart', 'runStart', 'runStop']), { id })],
    [6, createWorktreeTask],
    [6, finishWorktreeTask],
    [4, (id) => api(random.pickItem(['undoApply', 'redoApply']), { id })],
    [6, retireWorktreeTask],
    [2, killAgent],
    [1, async (id) => recordView(await api('workspaceTaskPause', { id }))],
    [1, async (id) => recordView(await api('workspaceTaskRestart', { id }))],
    [1, async (id) => recordView(await api('workspaceTaskReplaceExecutor', { id }))],
  ];

  async function runRandomAction(id: string) {
    try {
      await random.pickWeighted(actions)(id);
    } catch (error) {
      recordFault(error);
    }
  }

  return { runRandomAction, applyRemedy, recordFault };
}
