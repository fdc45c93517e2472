/** Sends the model's actions and tool calls as real requests. Each returns its error code, or undefined on success. */
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { simpleActions } from '#machines/user-actions';
import { credentialVariables } from '#protocol/agent-call';
import { getActionOperationId } from '#protocol/action-routes';
import { generateThreadId } from '../../../apps/demo/agents/codex-rollouts.ts';
import { startServer } from './fixture.ts';
import { OTHER_UUID, UUID } from '../../support/charts.ts';

const operations = {
  ...Object.fromEntries(simpleActions.map(([name]) => [name, getActionOperationId(name)])),
  reopen: 'workspaceTaskResume',
  delete: 'workspaceTaskDelete',
  rename: 'workspaceTaskRename',
  say: 'workspaceTaskSay',
  replaceExecutor: 'workspaceTaskReplaceExecutor',
  attest: 'workspaceTaskConfirmConversation',
  markReady: 'slotMarkReady',
  prompt: 'slotPromptSend',
  sendNow: 'deliverySendNow',
  withdraw: 'deliveryWithdraw',
  resend: 'deliveryResend',
  review: 'roundReview',
  cancel: 'roundCancel',
  answer: 'roundAnswer',
  accept: 'roundAccept',
  reject: 'roundReject',
  setApproval: 'workspaceTaskSetApproval',
};

export const isRequest = ({ type, caller }) => type === 'create' || type in operations || caller !== undefined;

async function discardTask({ api }, { id }) {
  await api('workspaceTaskArchive', { id });
  await api('workspaceTaskDelete', { id });
}

/** Makes the preflight check of Conversation `id` fail. Returns a function that undoes the change. */
async function injectPreflightFailure(tandem, id, { record, taken }) {
  if (taken) {
    const holder = await tandem.createTask({ conversation: id });
    return () => discardTask(tandem, holder);
  }
  const file = tandem.scripted.findRolloutFile(id);
  const copy = file.replace(/\.jsonl$/, `_${generateThreadId()}.jsonl`);
  const original = readFileSync(file, 'utf8');
  const damaged = {
    missing: '',
    unreadable: 'not a record\n',
    notPrimary: original.replace('"thread_source":"user"', '"thread_source":"subagent"'),
    wrongProject: original.replace(tandem.repository, tandem.homeDirectory),
    ambiguous: original.replace(tandem.repository, tandem.homeDirectory),
  };
  if (record === 'ambiguous') copyFileSync(file, copy);
  writeFileSync(file, damaged[record]);
  return () => {
    writeFileSync(file, original);
    rmSync(copy, { force: true });
  };
}

async function callApi(fixture, event, conversation) {
  const { tandem, id } = fixture;
  if (event.type === 'create') {
    fixture.id = (await tandem.createTask({ ...fixture.newTask, prompt: event.request, conversation })).id;
    return;
  }
  const { slot, delivery, round, verdict, generation, text, session, hasNote } = event;
  const fields = {
    rename: { title: text },
    say: { text },
    answer: { round, text },
    accept: { round, instruction: text },
    reject: { round, note: hasNote ? text : undefined },
    setApproval: { enabled: event.enabled },
    attest: { conversation, sessionId: session && fixture.getSessionId(session), generation },
  }[event.type] ?? { conversation, slot, delivery, round, verdict, summary: hasNote ? text : undefined };
  const task = await tandem.api(operations[event.type], { id, ...fields });
  // The model follows one Task, so the one that takes over gives its Conversation back.
  if (event.type === 'handOver') await discardTask(tandem, task);
}

async function sendUserAction(fixture, event) {
  const { tandem, conversations } = fixture;
  const { record = 'valid', taken = false } = event.preflightResult ?? {};
  const resolveConversation = (modelId) =>
    conversations[modelId] ?? tandem.scripted.createConversation({ cwd: tandem.repository });
  const provided = event.conversation in conversations ? resolveConversation(event.conversation) : event.conversation;

  const hasPreflightFailure = record !== 'valid' || taken;
  const getTarget = () => provided ?? resolveConversation(event.type === 'handOver' ? OTHER_UUID : UUID);
  const restore = hasPreflightFailure && (await injectPreflightFailure(tandem, getTarget(), { record, taken }));
  try {
    await callApi(fixture, event, provided);
    return undefined;
  } catch (error) {
    if (!error.code) throw error;
    return error.code;
  } finally {
    if (restore) await restore();
  }
}

/** With the claims that its process was launched with, so that one which has ended can still call. */
async function callTool(fixture, { type, caller, text, round, status, verdict, revision, queued }) {
  const { tandem } = fixture;
  const [{ env }] = tandem.scripted.listEntries('launch', { session: fixture.getSessionId(caller.session) });
  const claims = Object.fromEntries(Object.values(credentialVariables).map((name) => [name, env[name]]));
  const title = type === 'finish' ? 'The result' : undefined;
  const options = Object.entries({ round, status, verdict, revision, title })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name}=${value}`);

  if (queued) await tandem.kill();
  const { stdout } = await tandem.runHelper([type === 'read' ? 'status' : type, '--json', ...options], {
    env: {
      ...claims,
      CODEX_THREAD_ID: caller.thread && (caller.thread === UUID ? fixture.getThreadId(UUID) : generateThreadId()),
    },
    input: text,
  });
  if (!queued) return JSON.parse(stdout).error?.code;

  const lastEvent = (await startServer(tandem), await tandem.getTimeline(fixture.id)).at(-1);
  return lastEvent.type === 'reportRefused' ? lastEvent.refusal : undefined;
}

export const sendRequest = (fixture, event) =>
  event.caller ? callTool(fixture, event) : sendUserAction(fixture, event);
