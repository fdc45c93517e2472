import { readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startTandemWithCodex, listUserPrompts } from '../support/codex-pair.ts';
import { codexVersions } from '../support/codex.ts';

const ENTER = '\r';
const ESCAPE = '\x1b';

const listRolloutFiles = (codex) =>
  readdirSync(join(codex.codexHome, 'sessions'), { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.jsonl'),
  );

function writeScript(path: string, ...lines: string[]) {
  writeFileSync(path, ['#!/bin/sh', ...lines, ''].join('\n'), { mode: 0o755 });
  return path;
}

describe.for(codexVersions)('the real Codex %s', (version) => {
  async function closeAndReopen(tandem, id: string) {
    await tandem.api('workspaceTaskClose', { id });
    await tandem.api('workspaceTaskResume', { id });
    return tandem.waitUntilIdle(id);
  }

  test('names the cause when its Conversation is open elsewhere, or archived', async () => {
    const { tandem, codex, sendKeys, openInExternalCodex } = await startTandemWithCodex(version);
    const { id, conversation } = await tandem.createReadyTask();
    await tandem.api('workspaceTaskClose', { id });

    const otherLocation = await openInExternalCodex(conversation.id!);
    await tandem.api('workspaceTaskResume', { id });
    const locked = await tandem.waitUntil(id, ({ state }) => state !== 'STARTING');
    expect(locked).toMatchObject({ state: 'AWAITING_INPUT', conversation, why: { code: 'conversationLocked' } });

    await otherLocation.close();
    await sendKeys(id, 'r');
    await tandem.waitUntilIdle(id);

    await tandem.api('workspaceTaskClose', { id });
    codex.run('archive', conversation.id!);
    await tandem.api('workspaceTaskResume', { id });
    const archived = await tandem.waitUntil(id, ({ state }) => state !== 'STARTING');
    expect(archived).toMatchObject({ state: 'AWAITING_INPUT', conversation, why: { code: 'conversationArchived' } });

    await sendKeys(id, ENTER);
    expect(await tandem.waitUntilIdle(id)).toMatchObject({ conversation });
  });

  test("binds through a wrapper script, and reopens a rewound Conversation at the rewind, with the wrapper's options", async () => {
    const { tandem, codex, sendKeys, waitForScreenText, waitForScreenState, runPrompt } =
      await startTandemWithCodex(version);
    const { command, args, env } = codex.agent;
    const line = quote([
      command,
      ...args,
      '--no-daemon',
      '-c',
      'developer_instructions="From the wrapper"',
      '-c',
      'model="wrapped"',
    ]);
    const wrapper = writeScript(join(tandem.rootDirectory, 'my codex'), `${line} "$@"`);
    tandem.configure({ agents: { codex: { command: wrapper, env } } });

    const { id, conversation } = await tandem.createReadyTask();
    await runPrompt(id, 'Keep this');
    await runPrompt(id, 'Take this back');

    await sendKeys(id, ESCAPE);
    await waitForScreenText(id, 'esc again');
    await sendKeys(id, ESCAPE);
    await waitForScreenText(id, 'rewind');
    await sendKeys(id, ENTER);
    await waitForScreenText(id, 'Conversation reverted');
    await waitForScreenState(id, 'draft');
    expect(listRolloutFiles(codex).filter((name) => name.includes(conversation.id!))).toHaveLength(2);

    expect(await closeAndReopen(tandem, id)).toMatchObject({ conversation });
    expect(await tandem.readScreen(id, 'planner')).toContain('wrapped');
    const request = await runPrompt(id, 'Go on');
    expect(request.messages.map(({ text }) => text).join()).toContain('From the wrapper');
    const history = listUserPrompts(request);
    expect(history).toContain('Keep this');
    expect(history).not.toContain('Take this back');
  });

  test('binds from its logs alone when its title names no thread', async () => {
    const { tandem, codex } = await startTandemWithCodex(version);
    const { command, args, env } = codex.agent;
    const withoutThread = `for word; do shift; case $word in tui.terminal_title=*) word='tui.terminal_title=["project"]';; esac; set -- "$@" "$word"; done`;
    const wrapper = writeScript(
      join(tandem.rootDirectory, 'untitled'),
      withoutThread,
      `exec ${quote([command, ...args])} "$@"`,
    );
    tandem.configure({ agents: { codex: { command: wrapper, env } } });

    const { conversation } = await tandem.createReadyTask();
    expect(listRolloutFiles(codex)).toEqual([expect.stringContaining(conversation.id!)]);
  });

  test("binds and reopens beside the user's own otlp-grpc exporter, which still gets the logs", async () => {
    let connections = 0;
    const collector = createServer((socket) => {
      connections += 1;
      socket.destroy();
    });
    await once(collector.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void collector.close());
    const exporter = { 'otlp-grpc': { endpoint: `http://127.0.0.1:${collector.address().port}` } };

    const { tandem } = await startTandemWithCodex(version, { settings: { otel: { exporter } } });
    const { id, conversation } = await tandem.createReadyTask();
    await expect.poll(() => connections).toBeGreaterThan(0);
    expect(await closeAndReopen(tandem, id)).toMatchObject({ conversation });
  });
});
