/** New task, Close and Reopen with the real Codex in both slots, compared with the same two launches in bare PTYs. */
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { spawn } from 'node-pty';
import { helperVariables } from '#protocol/agent-call';
import { buildRolePrompt } from '#shared/prompts/prompts';
import { HeadlessTerminal } from '../../apps/host/terminal/headless-terminal.ts';
import { terminateProcessTree } from '../../apps/host/pty/process-tree.ts';
import { codexRules } from '../../apps/server/agents/codex/screens.ts';
import { codex as adapter } from '../../apps/server/agents/codex/adapter.ts';
import { classifyScreen } from '../../apps/server/agents/classify-screen.ts';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import { createTandem } from '../support/tandem.ts';
import { computeMedian, measureDuration, type Row, type Section } from './section.ts';
import { subscribeToStream, isIdle } from './stream.ts';

const BARE = 'bare PTYs';

/** Codex is still initializing after it shows its prompt. This delay keeps that work out of the next measurement. */
const STARTUP_GRACE_MS = 500;

/** Starts Codex with Tandem's arguments, except the log exporter. Its screen is classified after every write. */
async function startBareCodex({ command, args, env }, cwd: string, slot: 'planner' | 'executor', resume?: string) {
  const helper = {
    command: process.execPath,
    args: [getBuiltFilePath('workspace-message.js')],
    variables: helperVariables,
  };
  const role = resume ? undefined : buildRolePrompt('en', slot, 'mcp');
  const launch = await adapter.launch({ command, args, env, cwd, role, resume, helper, sessionDirectory: cwd });
  const pty = spawn(command, launch.args, {
    name: 'xterm-256color',
    cols: 120,
    rows: 36,
    cwd,
    env: { ...env, COLORTERM: 'truecolor', TANDEM_SLOT: slot },
  });
  const headless = new HeadlessTerminal({
    size: { columns: 120, rows: 36 },
    getColors: () => ({ foreground: '#ffffff', background: '#000000' }),
    onResponse: (text) => pty.write(text),
  });

  await new Promise<void>((resolve, reject) => {
    pty.onExit(() => reject(new Error('Codex exited before it was ready.')));
    pty.onData((text) => {
      headless.write(text);
      headless.requestScreenState((screenState) => {
        if (classifyScreen(codexRules, { ...screenState, version: 0 }).kind === (resume ? 'idle' : 'working'))
          resolve();
      });
    });
  });
  return () => terminateProcessTree({ sessionId: 'bare', leader: pty.pid }).then(() => headless.dispose());
}

export const measureLaunches: Section = async ({ quick }) => {
  const stub = await startModelStub();
  const tandem = createTandem();
  const { repository } = tandem;
  const homeDirectory = join(tandem.rootDirectory, 'codex-user');
  const { agent } = setUpCodex({
    version: codexVersions[0],
    home: homeDirectory,
    model: stub.url,
    trusted: [repository],
  });
  tandem.configure({ executor: 'codex', agents: { codex: agent } });

  try {
    const waitUntil = await subscribeToStream(await tandem.start());

    async function measureInTandem(start: () => Promise<{ id: string }>) {
      const startedAt = performance.now();
      const { id } = await waitUntil((await start()).id, 'READY');
      const ready = performance.now() - startedAt;
      const { conversation } = await waitUntil(id, isIdle);
      await pause(STARTUP_GRACE_MS);
      const closed = await measureDuration(() => tandem.api('workspaceTaskClose', { id }));
      await waitUntil(id, 'CLOSED');
      return { id, conversation: conversation.id!, ready, closed };
    }

    async function measureInBarePtys(resume?: string) {
      const startedAt = performance.now();
      const terminators = await Promise.all([
        startBareCodex(agent, repository, 'planner', resume),
        startBareCodex(agent, repository, 'executor'),
      ]);
      const ready = performance.now() - startedAt;
      await pause(STARTUP_GRACE_MS);
      return { ready, closed: await measureDuration(() => Promise.all(terminators.map((terminate) => terminate()))) };
    }

    // Warm-up: starts the Session Host, and lets Codex initialize its home directory.
    await measureInTandem(tandem.createTask);

    const runs = [];
    while (runs.length < (quick ? 1 : 7)) {
      const [created, createdBare] = [await measureInTandem(tandem.createTask), await measureInBarePtys()];
      const reopened = await measureInTandem(() => tandem.api('workspaceTaskResume', { id: created.id }));
      runs.push({
        created: [created, createdBare],
        reopened: [reopened, await measureInBarePtys(created.conversation)],
      });
    }

    function createRow(name: string, action: string, metric: string, target: Row['target']): Row {
      const [value, bare] = [0, 1].map((index) => computeMedian(runs.map((run) => run[action][index][metric])));
      return { name, unit: 'ms', value, peers: { [BARE]: bare }, target };
    }
    return [
      createRow('New task to READY', 'created', 'ready', { atMost: 150, over: BARE }),
      createRow('Reopen to READY', 'reopened', 'ready', { atMost: 150, over: BARE }),
      createRow('Close', 'created', 'closed', { atMost: 200 }),
    ];
  } finally {
    await tandem.dispose();
    await stub.close();
  }
};
