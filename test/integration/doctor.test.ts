import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createTestTandem } from '../support/running.ts';
import { writeFiles } from '../support/temp-directory.ts';

/** A Tandem that finds Git, and no agent of this machine. */
function createDoctorFixture(options = {}) {
  const tandem = createTestTandem(options);
  chmodSync(tandem.dataDirectory, 0o700);

  const installProgram = (name, script) => {
    writeFiles(tandem.rootDirectory, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(tandem.rootDirectory, 'bin', name), 0o755);
  };
  installProgram('git', `PATH='${process.env.PATH}' exec git "$@"`);
  tandem.env.PATH = join(tandem.rootDirectory, 'bin');

  const runDoctor = async () =>
    Object.fromEntries((await tandem.runCliJson('doctor')).findings.map((each) => [each.name, each]));
  return { tandem, install: installProgram, findings: runDoctor };
}

const createProblem = (detail, remedy) => ({
  outcome: 'problem',
  detail: expect.stringMatching(detail),
  remedy: expect.stringMatching(remedy),
});

test("a healthy setup shows each agent's path, version and sandbox, with no server and nothing written", async () => {
  const { tandem } = createDoctorFixture();
  const { code, stdout } = await tandem.runCli(['doctor']);

  expect(stdout).toMatch(/✓ +Git +\d+\.\d+/);
  expect(stdout).toMatch(/✓ +Terminals/);
  expect(stdout).toMatch(/✓ +Settings .*Codex plans, and Antigravity executes/);
  expect(stdout).toMatch(/✓ +Codex +\d+\.\d+\.\d+.*; runs commands in a sandbox/);
  expect(stdout).toContain(`1.5.19 at ${process.execPath}; runs commands without a sandbox`);
  expect(stdout).toMatch(/- +Claude Code +Not installed/);
  expect(code).toBe(0);
  expect(readdirSync(tandem.dataDirectory)).toEqual(['config.json']);
});

test('the API gives the same findings as the command', async () => {
  const { tandem } = createDoctorFixture();
  writeFiles(tandem.homeDirectory, { '.profile': `export PATH='${tandem.env.PATH}'` });
  await tandem.start();
  expect(await tandem.api('doctor', {})).toEqual(await tandem.runCliJson('doctor'));
});

test('each problem has a remedy, and makes the command fail', async () => {
  const { tandem, install, findings } = createDoctorFixture();
  install('git', 'echo git version 2.9.5');
  install('claude', 'echo "key sk-secret is wrong" >&2; exit 3');
  chmodSync(tandem.dataDirectory, 0o755);
  tandem.configure({ agents: { codex: { args: ['--cd', '/'] }, antigravity: { command: 'agy-proxy' } } });

  const found = await findings();
  expect(found).toMatchObject({
    Git: createProblem(/2\.9\.5/, /2\.38 or later/),
    'Data folder': createProblem(/Other users/, /chmod 700/),
    Codex: createProblem(/"--cd"/, /Remove it/),
    Antigravity: createProblem(/"agy-proxy" is in no folder of PATH \(.*bin\)/, /agents\.antigravity\.command/),
    'Claude Code': createProblem(/status 3/, /--version/),
    opencode: { outcome: 'absent' },
  });
  expect(JSON.stringify(found)).not.toContain('sk-secret');
  expect((await tandem.runCli(['doctor'])).code).toBe(1);
});

test('on a machine with no agent, the one problem is Codex', async () => {
  const { tandem, findings } = createDoctorFixture();
  writeFileSync(join(tandem.dataDirectory, 'config.json'), '{}');

  const problems = Object.values(await findings()).filter(({ outcome }) => outcome === 'problem');
  expect(problems).toMatchObject([{ name: 'Codex', remedy: expect.stringContaining('@anthropic-ai/claude-code') }]);
});

test('without Codex, Claude Code is the planner, and each program that its sandbox lacks is named', async () => {
  const { tandem, install, findings } = createDoctorFixture();
  writeFileSync(join(tandem.dataDirectory, 'config.json'), '{}');
  install('claude', 'echo 2.1.361');
  expect(await findings()).toMatchObject({
    Settings: { detail: expect.stringContaining('Claude Code plans, and Claude Code executes') },
    Codex: { outcome: 'absent' },
    'Check sandbox': createProblem(/needs bubblewrap and ripgrep/, /check is not run/),
  });

  for (const name of ['bwrap', 'rg']) install(name, `PATH='${process.env.PATH}' exec ${name} "$@"`);
  const { code, stdout } = await tandem.runCli(['doctor']);
  expect(stdout).toMatch(/✓ +Check sandbox/);
  expect(code).toBe(0);
});

test('a broken config.json is one finding among the others', async () => {
  const { tandem, findings } = createDoctorFixture();
  writeFileSync(join(tandem.dataDirectory, 'config.json'), '{\n  "planner": "codex",\n}');

  expect(await findings()).toMatchObject({
    Settings: createProblem(/not valid JSON: .* on line 3/, /Correct the file/),
    Terminals: { outcome: 'ok' },
    Codex: createProblem(/npm install -g @openai\/codex/, /Install it/),
  });
});

test('a data directory that is yet to be made is fine, and a file in its place is not', async () => {
  const { tandem, findings } = createDoctorFixture();
  tandem.env.TANDEM_HOME = join(tandem.rootDirectory, 'new/data');
  expect((await findings())['Data folder'].outcome).toBe('ok');
  expect(existsSync(join(tandem.rootDirectory, 'new'))).toBe(false);

  writeFileSync(join(tandem.rootDirectory, 'new'), '');
  expect((await findings())['Data folder']).toMatchObject(createProblem(/new is not a folder/, /TANDEM_HOME/));
});
