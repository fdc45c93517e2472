/** A running Tandem with a real planner CLI, connected to the model stub. */
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { english } from '../../apps/shared/prompts/en.ts';
import { startModelStub } from '../../fixtures/model/stub.ts';
import type { ModelResponse, Turn } from '../../fixtures/model/turn.ts';
import { codexVersions, setUpCodex, type CodexVersion } from './codex.ts';
import { getInstalledVersion, setUpClaude } from './executors.ts';
import { createTestTandem } from './running.ts';

export interface Planner {
  agent: 'codex' | 'claude';
  version: string;
}

export const claudePlanner: Planner = { agent: 'claude', version: getInstalledVersion('@anthropic-ai/claude-code') };

/** Every CLI and version that Tandem is tested with as a planner. */
export const planners: Planner[] = [
  ...codexVersions.map((version): Planner => ({ agent: 'codex', version })),
  claudePlanner,
];

/** The newest version of each CLI. */
export const latestPlanners = [planners[0], claudePlanner];

export interface PairOptions {
  /** `antigravity`, the scripted one, unless the test needs the planner's CLI in both slots. */
  executor?: string;
  trusted?: boolean;
  /** Additional user settings for the CLI. */
  settings?: object;
}

export const hasPlannerTools = (turn: Turn) => turn.tools.some((tool) => /tandem(\.|__)dispatch$/.test(tool));

/** Whether the request has the planner's rules, in any message. */
export const hasPlannerRole = (turn: Turn) => turn.messages.some(({ text }) => text.includes(english.planner));

/** Claude Code wraps a paste of several lines in an element. */
export const unwrapPaste = (text: string) =>
  /^\s*<pasted_content[^>]*>\n([^]*)\n<\/pasted_content[^>]*>\s*$/.exec(text)?.[1] ?? text;

export const listUserPrompts = (turn: Turn) =>
  turn.messages.filter(({ role }) => role === 'user').map(({ text }) => unwrapPaste(text));

/** Tandem and the stub stop after the test. */
export async function startTandemWithPlanner({ agent, version }: Planner, options: PairOptions = {}) {
  const { executor = 'antigravity', trusted = true, settings } = options;
  const plans = new Map<string, (ModelResponse | Promise<ModelResponse>)[]>();
  const model = await startModelStub(({ lastUser, step }) => {
    const plan = [...plans].find(([words]) => lastUser.includes(words))?.[1];
    return plan?.[step] ?? { text: 'Understood.' };
  });
  onTestFinished(() => model.close());

  const tandem = createTestTandem();
  const home = join(tandem.rootDirectory, `${agent}-user`);
  const cliOptions = { home, model: model.url, trusted: trusted ? [tandem.repository] : [], settings };
  const cli =
    agent === 'codex' ? setUpCodex({ ...cliOptions, version: version as CodexVersion }) : setUpClaude(cliOptions);
  tandem.configure({ planner: agent, executor, agents: { [agent]: cli.agent } });
  await tandem.start();

  // A first request can precede the MCP server's start, so either the planner's tools or its role decides the slot.
  const listTurns = (slot: 'planner' | 'executor') =>
    model.turns.filter((turn) => (hasPlannerTools(turn) || hasPlannerRole(turn)) === (slot === 'planner'));
  const sendKeys = (id: string, text: string) => tandem.api('slotKeys', { id, slot: 'planner', text });
  const waitForScreenText = (id: string, words: string | RegExp) =>
    expect.poll(() => tandem.readScreen(id, 'planner')).toMatch(words);
  const waitForScreenState = (id: string, kind: string) =>
    tandem.waitUntil(id, ({ slots }) => slots.planner?.reading?.kind === kind);

  /** Types a line in the planner's terminal as the user, and presses Enter. */
  async function submitLine(id: string, text: string) {
    await waitForScreenState(id, 'idle');
    await sendKeys(id, `\x1b[200~${text} \x1b[201~`);
    await waitForScreenState(id, 'draft');
    await sendKeys(id, '\r');
  }

  return {
    tandem,
    cli,
    home,
    model,
    /** The model requests of one slot. */
    listTurns,
    sendKeys,
    waitForScreenText,
    waitForScreenState,
    type: submitLine,

    /** Accepts the trust screen. Claude Code's resets to "No, exit" at an unknown time, so it gets a setting and a restart. */
    acceptTrust: async (id: string) => {
      if (agent === 'codex') return sendKeys(id, '\r');
      await tandem.api('workspaceTaskClose', { id });
      setUpClaude({ ...cliOptions, trusted: [tandem.repository] });
      return tandem.api('workspaceTaskRestart', { id });
    },

    /** Sets the model's responses, one per request, to a prompt that contains `words`. The turn then ends. */
    setResponses: (words: string, ...answers: (ModelResponse | Promise<ModelResponse>)[]) =>
      void plans.set(words, answers),

    /** Submits `text` to the planner, waits for the end of its turn, and returns the turn's first request. */
    runPrompt: async (id: string, text: string) => {
      await submitLine(id, text);
      const findRequest = () => listTurns('planner').find(({ lastUser }) => lastUser === text);
      await expect.poll(findRequest).toBeDefined();
      await waitForScreenText(id, new RegExp(`${text}[^]*Understood`));
      await waitForScreenState(id, 'idle');
      return findRequest()!;
    },
  };
}
