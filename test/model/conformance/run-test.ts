/** Runs a generated path on a real Tandem, and compares it with the model after every command. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { selectTaskStatus } from '#machines/selectors/task-state';
import { selectBlockers } from '#machines/selectors/blockers';
import { isRunning } from '../../../apps/cli/connection.ts';
import { OTHER_UUID, UUID } from '../../support/charts.ts';
import { fireTimeout } from '../commands/index.ts';
import { applyModelEvent } from '../model-state.ts';
import { injectEvents } from './inject-events.ts';
import { isRequest, sendRequest } from './requests.ts';
import { createFixture } from './fixture.ts';

const CONFORMANCE_TIMEOUT_MS = 60_000;

/** These regions of the Task follow the real agents' brief turns and real time, which the scenarios do not model. */
const omitProgress = (value) => ({ ...value, progress: undefined, terminalPrompt: undefined });

const getStateValues = ({ actors }, rename = (address) => address) =>
  Object.fromEntries(
    Object.entries(actors).map(([address, { value }]) => [
      rename(address),
      address === 'task' ? omitProgress(value) : value,
    ]),
  );

const getSessionSlot = (session) => session.split('-')[1];

/** How many prompts each slot's agents must have been given by now, by Tandem or by the user. */
function listExpectedPrompts(commandResults) {
  return commandResults
    .flatMap(({ steps }) => steps)
    .flatMap(({ event, before }) => {
      const typingDelivery = before.derived.deliveries.find(
        ({ id, state }) => id === event.delivery && state === 'typing',
      );
      if (typingDelivery && event.type === 'delivery.submitted') return typingDelivery.slot;
      return event.key === 'submit' ? getSessionSlot(event.session) : [];
    })
    .sort();
}

function getExpectedState(fixture, modelState, commandResults) {
  const { system, derived, processes } = modelState;
  return {
    state: derived.state,
    status: selectTaskStatus(derived),
    revision: derived.revision,
    concerns: selectBlockers(system, derived).map(({ code }) => code),
    actors: getStateValues(system, (address) => address.replace(/^session:t-/, `session:${fixture.id}-`)),
    interrupted: derived.slots.planner.interrupted,
    processes: processes
      .filter(({ running }) => running)
      .map(({ session }) => fixture.getSessionId(session))
      .sort(),
    prompts: listExpectedPrompts(commandResults),
  };
}

/** Reads the Task's state from the API and from the scripted agents' journal. */
async function readActualState({ tandem, id }) {
  const [task, { system }] = await Promise.all([tandem.getTask(id), tandem.api('workspaceTaskInspect', { id })]);
  const planner = system.actors[`session:${task.slots.planner?.sessionId}`];
  const journal = (type) => tandem.scripted.listEntries(type, { task: id });
  // An agent takes commands from its first screen on.
  const shown = new Set([...journal('screen'), ...journal('ready')].map(({ pid }) => pid));
  return {
    state: task.state,
    status: task.status,
    revision: task.revision,
    concerns: task.concerns.map(({ code }) => code).filter((code) => code !== 'stalled'),
    actors: getStateValues(system),
    interrupted: Boolean(planner?.value.running && planner.context.interrupted),
    processes: journal('launch')
      .filter(({ pid }) => shown.has(pid) && isRunning(pid))
      .map(({ session }) => session)
      .sort(),
    prompts: journal('prompt')
      .map(({ slot }) => slot)
      .sort(),
  };
}

async function waitUntilConformant(fixture, commandResults) {
  const { modelState } = commandResults.at(-1);
  if (modelState.lifecycle === 'new') return;
  if (modelState.lifecycle === 'deleted')
    return assert.rejects(fixture.tandem.getTask(fixture.id), { code: 'TASK_NOT_FOUND' });

  // Real time advances, so the idle timeout of a few seconds may already have fired.
  const later = fireTimeout('idle')
    .events(modelState)
    .map((event) => applyModelEvent(modelState, event).after);
  const acceptable = [modelState, ...later].map((candidate) => getExpectedState(fixture, candidate, commandResults));

  for (const deadlineMs = Date.now() + CONFORMANCE_TIMEOUT_MS; ; await sleep(40)) {
    const actual = await readActualState(fixture);
    if (acceptable.some((candidate) => isDeepStrictEqual(actual, candidate))) break;
    if (Date.now() > deadlineMs) assert.deepEqual(actual, acceptable[0]);
  }

  const { id, other } = (await fixture.tandem.getTask(fixture.id)).conversation;
  assert.equal(id, (fixture.conversations[UUID] ??= id ?? undefined) ?? null);
  fixture.conversations[OTHER_UUID] = other ?? undefined;
  const resumed = fixture.tandem.scripted.listEntries('launch', { task: fixture.id, slot: 'planner' });
  for (const { session, resume } of modelState.processes.filter(({ slot, running }) => slot === 'planner' && running)) {
    assert.equal(
      resumed.find((entry) => entry.session === fixture.getSessionId(session)).resume,
      resume ? id : undefined,
    );
  }
}

async function executeCommand(fixture, { command, steps: [{ before, event, ruling }], modelState }) {
  if (!isRequest(event)) return injectEvents(fixture, before, command.events(before));
  const response = sendRequest(fixture, event);
  // Close and Archive answer when the processes are gone. The server may be killed before that.
  const waitsForHost =
    ['close', 'archive'].includes(event.type) && modelState.derived.state === 'CLOSING' && !ruling?.refusal;
  if (waitsForHost) return void response.catch(() => {});
  return assert.equal(await response, ruling?.refusal);
}

/**
 * `tryExecute` may execute a command itself, and returns whether it did. `afterCommand` runs once the real Task
 * matches the model. Both receive the command's result and the real Task's id.
 */
export async function runConformanceTest(
  tandem,
  path,
  { tryExecute = async () => false, afterCommand = async () => {} } = {},
) {
  const commandResults = path.runModel();
  const fixture = await createFixture(tandem, path.scenario, commandResults);
  try {
    for (const [index, commandResult] of commandResults.entries()) {
      try {
        if (!(await tryExecute(commandResult, fixture.id))) await executeCommand(fixture, commandResult);
        await waitUntilConformant(fixture, commandResults.slice(0, index + 1));
        await afterCommand(commandResult, fixture.id);
      } catch (error) {
        error.message = `${path.name}, command ${index + 1}, "${commandResult.command.description}": ${error.message}\n${tandem.readLog()}`;
        throw error;
      }
    }
  } finally {
    fixture.resumeHost();
  }
}
