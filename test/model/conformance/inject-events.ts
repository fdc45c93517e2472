/** Reproduces the model's environment events with real processes. */
import { writeFileSync } from 'node:fs';
import { findSessionProcess } from '../model-state.ts';
import { getDialogName, startServer } from './fixture.ts';

const [ESCAPE, CLEAR_LINE] = ['\x1b', '\x15'];

const sendKeys = ({ tandem, id }, { slot }, text) => tandem.api('slotKeys', { id, slot, text });

/** A Session Host that has neither a Session nor a server exits. Any launch starts the next. */
async function ensureHostPid({ tandem }) {
  const getHostPid = async () => (await tandem.api('serverGet', {})).host.pid;
  if (!(await getHostPid()))
    await tandem.waitUntil((await tandem.createTask({ custom: ['true', 'true'] })).id, 'FAILED');
  return getHostPid();
}

/** Sets up the new screen before it takes down the old, so that no empty prompt shows in between. */
async function showScreen(fixture, process, { reading }) {
  const agent = fixture.getAgent(process);
  if (!process.hasOpened) return agent.dismiss();

  const from = process.screen;
  if (reading.kind === 'working') await agent.startTurn();
  if (reading.kind === 'draft') await sendKeys(fixture, process, 'half a thought');
  if (reading.kind === 'dialog') await agent.show(getDialogName(reading));
  if (reading.kind === 'unknown') await agent.behave({ unknownPrompt: true });

  if (reading.kind === 'draft') await waitForDraft(fixture, process);
  if (reading.kind !== 'working') await agent.finishTurn();
  if (from === 'draft' || from === 'unknown') await sendKeys(fixture, process, CLEAR_LINE);
  if (from === 'unknown') await agent.behave({ unknownPrompt: false });
  if (from === 'dialog') await agent.dismiss();
  return undefined;
}

const waitForDraft = ({ tandem, id }, { slot }) =>
  tandem.waitUntil(id, ({ slots }) => slots[slot].reading.kind === 'draft');

async function switchFault(fixture, from, to) {
  if (from === 'hostStalled') fixture.resumeHost();
  if (to === 'hostStalled') process.kill((fixture.stalledHost = await ensureHostPid(fixture)), 'SIGSTOP');
  if (from === 'executorMissing') fixture.tandem.configure(fixture.settings);
  if (to === 'executorMissing') {
    fixture.tandem.configure({ ...fixture.settings, agents: { antigravity: { command: 'no-such-agent' } } });
  }
}

/** `events` belong to one command. The first selects the action, and the others are its consequences. */
export async function injectEvents(fixture, modelState, events) {
  const [event] = events;
  const agentProcess = findSessionProcess(modelState, event.session);

  if (events.some(({ type }) => type === 'server.restarted')) {
    await fixture.tandem.kill();
    fixture.resumeHost();
    return startServer(fixture.tandem);
  }
  switch (event.type) {
    case 'fault':
      return switchFault(fixture, modelState.fault, event.fault);
    case 'session.lost':
      return process.kill(await ensureHostPid(fixture), 'SIGKILL');
    case 'session.exited':
      return fixture.getAgent(agentProcess).exit();
    case 'session.input':
      return sendKeys(fixture, agentProcess, event.key === 'submit' ? '\r' : ESCAPE);
    case 'session.screen':
      if (!event.titlePrefix) return showScreen(fixture, agentProcess, event);
      return events.length > 1
        ? fixture.getAgent(agentProcess).fork()
        : fixture.getAgent(agentProcess).newConversation();
    case 'round.checked':
      // The late answer of a check that was stopped must not end the next one.
      return (
        modelState.derived.round?.isCollectingArtifacts &&
        modelState.round.id === event.round &&
        writeFileSync(fixture.checkGate, '')
      );
    case 'deadline':
      return undefined;
    default:
      throw new Error(`Cannot inject event type ${event.type} into real processes.`);
  }
}
