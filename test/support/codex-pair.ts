import { spawn } from 'node-pty';
import { expect, onTestFinished } from 'vitest';
import type { CodexVersion, setUpCodex } from './codex.ts';
import { startTandemWithPlanner, type PairOptions } from './planner-pair.ts';

export { listUserPrompts } from './planner-pair.ts';

/** As `startTandemWithPlanner`, with what only tests of Codex need. */
export async function startTandemWithCodex(version: CodexVersion, options: PairOptions = {}) {
  const pair = await startTandemWithPlanner({ agent: 'codex', version }, options);
  const codex = pair.cli as ReturnType<typeof setUpCodex>;

  return {
    ...pair,
    codex,

    /** Opens a Conversation in a Codex that is not Tandem's. */
    openInExternalCodex: async (conversation: string) => {
      const { command, args, env } = codex.agent;
      const terminal = spawn(command, [...args, '--no-daemon', 'resume', conversation], {
        cwd: pair.tandem.repository,
        env,
      });
      let output = '';
      let hasExited = false;
      terminal.onData((data) => (output += data));
      const exit = new Promise((resolve) => terminal.onExit(resolve)).then(() => (hasExited = true));

      async function close() {
        if (!hasExited) terminal.kill('SIGTERM');
        await exit;
      }
      onTestFinished(close);
      await expect.poll(() => output).toContain('Understood');
      return { close };
    },
  };
}
