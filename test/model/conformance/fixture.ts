/** Configures a real Tandem for one generated path, and maps the model's ids to the real ones. */
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { generateThreadId } from '../../../apps/demo/agents/codex-rollouts.ts';
import { OTHER_UUID, UUID } from '../../support/charts.ts';

/** No startup is overdue unless the scenario says so, however slow the machine. */
const STARTUP_TIMEOUT_SECONDS = 3600;

/** The scripted agents' name for a screen of the model. */
export const getDialogName = ({ kind, dialog = kind }) => ({ other: 'trust' })[dialog] ?? dialog;

/** A scripted agent is told at its launch which screens come before its prompt, so they are read from the path. */
function scriptStartups(scripted, commandResults) {
  const startups = {};
  for (const { event, before } of commandResults.flatMap(({ steps }) => steps)) {
    const process =
      event.type === 'session.screen' && before.processes.find(({ session }) => session === event.session);
    if (!process || process.hasOpened) continue;
    const behaviour = (startups[`${process.slot}#${process.generation}`] ??= { startup: [] });
    if (event.reading.kind === 'unknown') behaviour.unknownPrompt = true;
    else if (event.reading.kind !== 'idle') behaviour.startup.push(getDialogName(event.reading));
  }
  for (const [launch, behaviour] of Object.entries(startups)) scripted.setBehaviour(launch, behaviour);
}

export async function createFixture(tandem, { mode, roundLimit, setup }, commandResults) {
  const { scripted, repository } = tandem;
  const settings = { startupSeconds: STARTUP_TIMEOUT_SECONDS, roundLimit, ...setup.settings };
  tandem.configure(settings);
  for (const slot of ['planner', 'executor']) scripted.setBehaviour(slot, setup[slot] ?? {});
  scriptStartups(scripted, commandResults);

  const checkGate = join(tandem.rootDirectory, 'check-may-end');
  if (setup.hasCheck) {
    const { id } = await tandem.api('projectOpen', { path: repository });
    const command = `until rm ${quote([checkGate])} 2>/dev/null; do sleep 0.1; done`;
    await tandem.api('projectUpdate', { id, check: { command, sandboxed: false } });
  }

  const { command, args, env } = scripted.agents.plain;
  const terminal = quote(['env', ...Object.entries(env).map((pair) => pair.join('=')), command, ...args]);

  const fixture = {
    tandem,
    settings,
    checkGate,
    newTask: mode === 'custom' ? { custom: [terminal, terminal], customPrompt: { shared: 'Hello.' } } : setup.newTask,
    /** The real Task's id, once there is one. */
    id: undefined,
    /** The real ids of the model's two Conversations, once the Task has them. */
    conversations: { [UUID]: undefined, [OTHER_UUID]: undefined },
    stalledHost: undefined,

    getSessionId: (modelId) => modelId.replace(/^t-/, `${fixture.id}-`),
    getAgent: ({ slot, generation }) => scripted.getAgent(fixture.id, slot, generation),
    /** An id that Codex has no record of stands in for a Conversation that the Task does not have. */
    getThreadId: (modelId) =>
      modelId in fixture.conversations ? (fixture.conversations[modelId] ?? generateThreadId()) : modelId,

    resumeHost() {
      if (fixture.stalledHost) process.kill(fixture.stalledHost, 'SIGCONT');
      fixture.stalledHost = undefined;
    },
  };
  return fixture;
}

export const startServer = (tandem) =>
  tandem.start({ nodeArgs: ['--import', new URL('disable-host-timeout.ts', import.meta.url).href] });
