import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { languages } from '#machines/vocabulary';
import { formatPlannerContext } from '#shared/prompts/planner-context';
import { buildRolePrompt } from '#shared/prompts/prompts';
import { hasBatchMetacharacter } from '../../apps/server/agents/batch-file.ts';
import { createReadyPair } from '../support/pair.ts';
import { createTestTandem } from '../support/running.ts';

/** Simulates cmd.exe, which discards its command line from the first line break on. */
const createShim = (script: string) => `#!${process.execPath}
const args = process.argv.slice(2).join('\\0').split(/[\\r\\n]/)[0].split('\\0');
process.execve(process.execPath, [process.execPath, ${JSON.stringify(script)}, ...args]);`;

test.each(languages)('an agent behind a .cmd shim gets every word of its role in %s', async (language) => {
  const tandem = createTestTandem();
  const { args, env } = tandem.scripted.agents.codex;
  const command = join(tandem.rootDirectory, 'codex.CMD');
  writeFileSync(command, createShim(args[0]), { mode: 0o755 });
  tandem.configure({ language, executor: 'codex', agents: { codex: { command, env } } });

  const pair = await createReadyPair(await tandem.start());

  for (const slot of ['planner', 'executor'] as const) {
    const role = pair.listLaunches(slot)[0].argv.at(-1);
    const facts = { executor: pair.first.slots.executor.agent, executorGeneration: 1, check: null, base: null };
    const context = slot === 'planner' ? formatPlannerContext(language, facts) : undefined;
    expect(role.split(/\s+/)).toEqual(buildRolePrompt(language, slot, 'mcp', context).split(/\s+/));
  }
});

test('no role has a character that cmd.exe would expand or take for an operator', () => {
  const roles = languages.flatMap((language) => [
    buildRolePrompt(language, 'planner', 'mcp'),
    buildRolePrompt(language, 'executor', 'mcp'),
    buildRolePrompt(language, 'executor', 'shell'),
  ]);
  expect(roles.join('')).not.toMatch(/[%!^&|<>]/);
});

test('a check with an operator, a variable or a quote is unsafe as an argument of a batch file', () => {
  const commands = ['npm test', 'make && make test', 'test %CI%', 'test "a"'];
  expect(commands.map(hasBatchMetacharacter)).toEqual([false, true, true, true]);
});
