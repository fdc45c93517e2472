import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { readSettings, saveSettings, getSettingsPath } from '../../apps/server/settings/file.ts';
import { createTempDirectory } from '../support/temp-directory.ts';

let dataDirectory;
beforeEach(() => void (dataDirectory = createTempDirectory()));
afterEach(() => dataDirectory.remove());

const encodeContent = (content) =>
  Buffer.from(typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));

function readContent(content) {
  writeFileSync(getSettingsPath(dataDirectory.path), encodeContent(content));
  return readSettings(dataDirectory.path);
}

function captureError(attempt) {
  try {
    attempt();
  } catch (error) {
    expect(error).toBeInstanceOf(AppError);
    return error;
  }
  expect.unreachable('It was not refused.');
}

const defaults = {
  planner: 'codex',
  fallbackExecutors: [],
  agents: {},
  roundLimit: 10,
  parallelLimit: 4,
  reopenOnStart: false,
  startupSeconds: 30,
  language: 'en',
  origins: [],
};

describe('reading config.json', () => {
  test('a missing file gives the defaults, and none is written', () => {
    expect(readSettings(dataDirectory.path)).toEqual(defaults);
    expect(readdirSync(dataDirectory.path)).toEqual([]);
  });

  test('an empty file, as in the middle of a save, is not taken for the defaults', () => {
    expect(() => readContent('')).toThrow(/is empty/);
  });

  test('a byte-order mark, CRLF, capitals and spaces read like a clean file', () => {
    const settings = readContent(
      '\uFEFF{\r\n"executor": " Fast ", "language": "zh-cn", "origins": ["HTTPS://Example.com/"],\r\n' +
        '"agents": { "fast": { "adapter": "Claude ", "command": " 工具/claude " }, "CODEX": { "args": ["--search"] } }}\r\n',
    );

    expect(settings).toMatchObject({ language: 'zh-CN', origins: ['https://example.com'] });
    expect(resolveAgent(settings, settings.executor)).toMatchObject({
      name: 'fast',
      adapterName: 'claude',
      command: '工具/claude',
    });
    expect(resolveAgent(settings, 'Codex')).toMatchObject({ name: 'codex', label: 'Codex', args: ['--search'] });
  });

  test('a leading ~ is the home directory in a command, an argument and a variable', () => {
    const claude = { command: '~/bin/claude', args: ['--add-dir', '~/notes', 'a~b'], env: { CONFIG: '~/.work' } };
    expect(resolveAgent(readContent({ agents: { claude } }), 'claude')).toMatchObject({
      command: join(homedir(), 'bin/claude'),
      args: ['--add-dir', join(homedir(), 'notes'), 'a~b'],
      env: { CONFIG: join(homedir(), '.work') },
    });
  });

  test.each([
    [{ executer: 'claude' }, /Unrecognized key: "executer"/],
    [{ executor: 'agy' }, /at executor: there is no agent "agy"; the agents are codex, antigravity/],
    [{ planner: 'gemini' }, /at planner: "gemini" can't plan, because its adapter is not claude or codex/],
    [{ agents: { codex: { adapter: 'gemini' } } }, /at planner: "codex" can't plan/],
    [{ agents: { codex: { args: '-m x' } } }, /at agents\.codex\.args: .*expected array/],
    [{ agents: { codex: { env: { PORT: 1 } } } }, /at agents\.codex\.env\.PORT: .*expected string/],
    [{ agents: { mine: { command: 'mine' } } }, /at agents\.mine\.adapter: is needed/],
    [{ agents: { mine: { adapter: 'generic' } } }, /at agents\.mine\.command: is needed/],
    [{ agents: { mine: { adapter: 'aider' } } }, /at agents\.mine\.adapter: .*"generic"/],
    [{ agents: { claude: { screens: { prompt: '>' } } } }, /at agents\.claude\.screens: applies only/],
    [{ agents: { x: { screens: { prompt: '(' } } } }, /at agents\.x\.screens\.prompt: is not a valid regular/],
    [{ agents: { claude: {}, Claude: {} } }, /at agents\.Claude: is the same name as "claude"/],
    [{ roundLimit: 0 }, /at roundLimit: /],
    [{ origins: ['example.com'] }, /at origins\[0\]: must be an address/],
    ['[]', /expected object/],
    ['{\n"planner": "codex",\n}', /is not valid JSON: .* on line 3/],
    ['{\n// mine\n}', /is not valid JSON: .* on line 2/],
    ['{"planner": ', /is not valid JSON: Unexpected end/],
    [Buffer.from('\uFEFF{}', 'utf16le'), /is not saved as UTF-8/],
  ])('%j is refused with the key and the cause, and left as it is', (content, cause) => {
    const error = captureError(() => readContent(content));
    expect(error.code).toBe('CONFIG_INVALID');
    expect(error.detail).toContain(getSettingsPath(dataDirectory.path));
    expect(error.detail).toMatch(cause);
    expect(readFileSync(getSettingsPath(dataDirectory.path))).toEqual(encodeContent(content));
  });

  test('a syntax error beside a key does not quote the key', () => {
    const error = captureError(() => readContent('{"agents": {"claude": {"env": {"KEY": sk-secret-value}}}}'));
    expect(error.message).toMatch(/Unexpected token 's'/);
    expect(error.message).not.toContain('secret');
  });

  test('any content gives settings or a refusal, never a crash', async () => {
    const agents = fc.dictionary(fc.constantFrom('codex', '__proto__', 'constructor', 'x'), fc.jsonValue());
    await fc.assert(
      fc.property(fc.oneof(fc.string(), fc.json(), fc.record({ agents })), (content) => {
        try {
          expect(readContent(content).planner).toBe('codex');
        } catch (error) {
          expect(error.code).toBe('CONFIG_INVALID');
        }
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});

describe('saving config.json', () => {
  test('what is saved is private, keeps its ~ and reads back the same', () => {
    const directory = join(dataDirectory.path, 'new');
    const saved = saveSettings(directory, { agents: { antigravity: { command: '~/agy-proxy', env: { KEY: 'k' } } } });

    expect(readSettings(directory)).toEqual(saved);
    expect(saved.agents.antigravity.command).toBe('~/agy-proxy');
    expect(statSync(getSettingsPath(directory)).mode & 0o777).toBe(0o600);
    expect(readdirSync(directory)).toEqual(['config.json']);
  });

  test.each([
    ['codex', ['--cd', '/elsewhere'], '--cd'],
    ['antigravity', ['--conversation=7'], '--conversation'],
    ['antigravity', ['-r'], '-r'],
    ['antigravity', ['--resume', '7'], '--resume'],
    ['antigravity', ['--hub'], '--hub'],
    ['claude', ['--model', 'opus', '-p'], '-p'],
    ['gemini', ['-i', 'hello'], '-i'],
    ['opencode', ['--continue'], '--continue'],
  ])('an option that %s cannot be launched with is refused by name, and the file stays', (name, args, option) => {
    readContent('{ "roundLimit": 3 }');
    const error = captureError(() => saveSettings(dataDirectory.path, { agents: { [name]: { args } } }));

    expect(error.code).toBe('AGENT_OPTION_REFUSED');
    expect(error.detail).toContain(`agents.${name}.args holds "${option}"`);
    expect(readFileSync(getSettingsPath(dataDirectory.path), 'utf8')).toBe('{ "roundLimit": 3 }');
  });
});
