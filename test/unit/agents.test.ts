import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { Settings } from '#protocol/settings';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { toAgentEnvironment } from '../../apps/server/agents/environment.ts';
import { getDefaultExecutor, listAgents, requireProgram } from '../../apps/server/agents/installed.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

let tempDirectory;
beforeEach(() => void (tempDirectory = createTempDirectory()));
afterEach(() => tempDirectory.remove());

const getPath = (...parts) => join(tempDirectory.path, ...parts);
const resolveTestAgent = (name, entry = {}) => resolveAgent(Settings.parse({ agents: { [name]: entry } }), name);

function installPrograms(...names) {
  for (const name of names) {
    writeFiles(tempDirectory.path, { [name]: '#!/bin/sh\n' });
    chmodSync(getPath(name), 0o755);
  }
}

describe('finding an agent', () => {
  test('a shim is run under its own name, not as the file that it links to', () => {
    installPrograms('bin/version-manager');
    symlinkSync(getPath('bin/version-manager'), getPath('bin/claude'));
    expect(requireProgram(resolveTestAgent('claude'), { PATH: getPath('bin') }, tempDirectory.path)).toBe(
      getPath('bin/claude'),
    );
  });

  test("the agent's own PATH and a command relative to the Task's directory are honoured", () => {
    installPrograms('first/claude', 'own/claude', 'tools/agy');
    const env = { PATH: getPath('first') };
    expect(requireProgram(resolveTestAgent('claude', { env: { PATH: getPath('own') } }), env, tempDirectory.path)).toBe(
      getPath('own/claude'),
    );
    expect(requireProgram(resolveTestAgent('antigravity', { command: './tools/agy' }), env, tempDirectory.path)).toBe(
      getPath('tools/agy'),
    );
  });

  test('a missing CLI is refused with every directory that was searched, and where to get it', () => {
    writeFiles(tempDirectory.path, { 'a/gemini': 'not executable' });
    expect(() =>
      requireProgram(
        resolveTestAgent('gemini'),
        { PATH: [getPath('a'), getPath('b')].join(delimiter) },
        tempDirectory.path,
      ),
    ).toThrow(
      `"gemini" is in no folder of PATH (${getPath('a')}, ${getPath('b')}); it comes from \`npm install -g @google/gemini-cli\``,
    );
  });

  test("a missing wrapper is never replaced by the adapter's own command", () => {
    installPrograms('bin/agy');
    expect(() =>
      requireProgram(
        resolveTestAgent('antigravity', { command: 'agy-proxy' }),
        { PATH: getPath('bin') },
        tempDirectory.path,
      ),
    ).toThrow(expect.objectContaining({ code: 'AGENT_NOT_FOUND', message: expect.stringContaining('"agy-proxy"') }));
  });

  test('arguments written into the command get a hint', () => {
    expect(() =>
      requireProgram(resolveTestAgent('claude', { command: 'claude --model opus' }), {}, tempDirectory.path),
    ).toThrow(/in "args"/);
  });

  test('an unknown name is refused with the names that there are', () => {
    expect(() => resolveAgent(Settings.parse({}), 'constructor')).toThrow(/the agents are codex, antigravity, claude/);
  });
});

describe('choosing an executor', () => {
  test('the first that is installed is offered, unless the user has chosen one', () => {
    const getOfferedExecutor = (settings = {}) =>
      getDefaultExecutor(Settings.parse(settings), { PATH: getPath('bin') });
    expect(getOfferedExecutor()).toBe('codex');

    for (const [command, name = command] of [['codex'], ['gemini'], ['opencode'], ['claude'], ['agy', 'antigravity']]) {
      installPrograms(`bin/${command}`);
      expect(getOfferedExecutor()).toBe(name);
    }
    expect(getOfferedExecutor({ executor: 'GEMINI' })).toBe('gemini');
  });

  test('each agent says whether it is installed and whether it has a sandbox', () => {
    installPrograms('bin/codex', 'bin/agy');
    const agents = { boxed: { adapter: 'antigravity', label: 'Boxed agy', args: ['--sandbox'] } };
    const listed = listAgents(Settings.parse({ agents }), { PATH: getPath('bin') });

    expect(listed.map(({ label, installed, sandboxed }) => [label, installed, sandboxed])).toEqual([
      ['Codex', true, true],
      ['Antigravity', true, false],
      ['Claude Code', false, false],
      ['Gemini CLI', false, false],
      ['opencode', false, false],
      ['Boxed agy', true, true],
    ]);
  });
});

describe('launching an executor', () => {
  const helper = { command: '/usr/bin/node', args: ['/a b/helper.js'], variables: ['TANDEM_SECRET'] };
  const buildLaunch = (name, request = {}) =>
    resolveTestAgent(name).adapter.launch({
      command: name,
      args: [],
      env: {},
      cwd: tempDirectory.path,
      role: 'The role.',
      helper,
      sessionDirectory: tempDirectory.path,
      ...request,
    });

  test.each(['antigravity', 'gemini'])("%s gets the user's arguments and the role, and no permission", async (name) => {
    const { args } = await buildLaunch(name, { args: ['--model', 'm'] });
    expect(args).toEqual(['--model', 'm', '-i', expect.stringMatching(/^The role\.(\n\n\(Tandem Session \w+\))?$/)]);
  });

  test.each([[['--append-system-prompt', 'Be brief.']], [['--append-system-prompt=Be brief.']]])(
    "Claude Code keeps the user's own addition to its prompt, given as %j",
    async (own) => {
      const { args } = await buildLaunch('claude', { args: own });
      expect(args.slice(0, own.length)).toEqual(own);
      expect(args.slice(-2)).toEqual(['--append-system-prompt', 'Be brief.\n\nThe role.']);
    },
  );

  test("opencode keeps the user's own inline configuration, and gets no permission", async () => {
    const own = { permission: { '*': 'deny' }, mcp: { docs: { type: 'remote' } }, instructions: ['RULES.md'] };
    const { env } = await buildLaunch('opencode', { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(own) } });
    const config = JSON.parse(env.OPENCODE_CONFIG_CONTENT);

    expect(config).toEqual({
      permission: own.permission,
      mcp: { ...own.mcp, tandem: { type: 'local', command: ['/usr/bin/node', '/a b/helper.js', 'mcp'] } },
      instructions: ['RULES.md', expect.any(String)],
    });
    expect(readFileSync(config.instructions[1], 'utf8')).toBe('The role.');
  });

  test('an inline configuration that cannot be added to is refused, not dropped', async () => {
    await expect(buildLaunch('opencode', { env: { OPENCODE_CONFIG_CONTENT: '{ // mine\n }' } })).rejects.toThrow(
      /OPENCODE_CONFIG_CONTENT must be a plain JSON object/,
    );
  });
});

describe("an agent's environment", () => {
  const terminal = { TERM: 'xterm-256color', COLORTERM: 'truecolor' };

  test("keeps the user's proxy, logins and homes", () => {
    const own = { HTTPS_PROXY: 'p', CODEX_HOME: 'c', CLAUDE_CODE_USE_BEDROCK: '1', GEMINI_CLI_HOME: 'g', NODE: 'n' };
    expect(toAgentEnvironment({ ...own, TERM: 'dumb', UNSET: undefined })).toEqual({ ...own, ...terminal });
  });

  test('holds no claims, no marks of another agent and nothing of the outer terminal', () => {
    const outer = ['TANDEM_TASK', 'TANDEM_SECRET', 'CODEX_THREAD_ID', 'CLAUDECODE', 'TMUX', 'TERM_PROGRAM', 'COLUMNS'];
    expect(toAgentEnvironment(Object.fromEntries(outer.map((name) => [name, 'outer'])))).toEqual(terminal);
  });

  test("loses what npm adds, even when nested, and keeps the user's own node_modules on PATH", () => {
    const npm = ['/t/node_modules/.bin', '/node_modules/.bin', '/npm/run-script/lib/node-gyp-bin'];
    const own = ['/home/me/node_modules/.bin', '/usr/bin'];
    const env = toAgentEnvironment({
      PATH: [...npm, ...npm, ...own].join(delimiter),
      npm_execpath: '/npm',
      npm_config_prefix: '/usr',
      INIT_CWD: '/t',
      NPM_TOKEN: 'mine',
    });
    expect(env).toEqual({ PATH: own.join(delimiter), NPM_TOKEN: 'mine', ...terminal });
  });
});
