import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { setUpClaude, setUpGemini, setUpOpencode } from '../support/executors.ts';
import { createReviewFixture } from '../support/rounds.ts';
import { createTestTandem } from '../support/running.ts';
import { commitFiles } from '../support/worktree.ts';

const INSTRUCTION = 'Write the notes.';

/** Each CLI may edit its own workspace unasked, and asks or refuses outside it. */
const executors = [
  {
    name: 'claude',
    setUp: setUpClaude,
    args: ['--permission-mode', 'acceptEdits'],
    selection: { model: 'claude-opus-4-7', effort: 'low' },
    createWrite: (path: string) => ({ tool: 'Write', arguments: { file_path: path, content: 'text' } }),
  },
  {
    name: 'gemini',
    setUp: setUpGemini,
    args: ['--approval-mode', 'auto_edit'],
    selection: { model: 'gemini-2.5-pro' },
    createWrite: (path: string) => ({ tool: 'write_file', arguments: { file_path: path, content: 'text' } }),
  },
  {
    name: 'opencode',
    setUp: (options) => {
      const stub = { npm: '@ai-sdk/openai-compatible', options: { baseURL: `${options.model}/v1` } };
      return setUpOpencode({
        ...options,
        settings: { provider: { stub: { ...stub, models: { model: {}, large: {} } } } },
      });
    },
    args: [],
    selection: { model: 'large' },
    modelPrefix: 'stub/',
    createWrite: (path: string) => ({ tool: 'edit', arguments: { filePath: path, oldString: '', newString: 'text' } }),
  },
];

test.each(executors)(
  'the real $name uses the selected model, and edits outside its subdirectory',
  async ({ name, setUp, args, selection, modelPrefix = '', createWrite }) => {
    const tandem = createTestTandem();
    const path = join(tandem.repository, 'notes.txt');
    const isInstruction = ({ lastUser, tools }) => lastUser.includes(INSTRUCTION) && tools.length > 0;
    const model = await startModelStub((turn) =>
      isInstruction(turn) && turn.step === 0 ? createWrite(path) : { text: 'Understood.' },
    );
    onTestFinished(() => model.close());
    commitFiles(tandem.repository, { 'packages/app/main.ts': '' });
    const { agent } = setUp({ home: tandem.homeDirectory, model: model.url, trusted: [tandem.repository] });
    tandem.configure({ agents: { [name]: { ...agent, args: [...agent.args, ...args] } }, startupSeconds: 120 });
    await tandem.start();

    const request = { executor: name, executorModel: modelPrefix + selection.model, executorEffort: selection.effort };
    await (await createReviewFixture(tandem, { ...request, subdirectory: 'packages/app' })).dispatch(INSTRUCTION);
    await expect.poll(() => existsSync(path)).toBe(true);
    const turn = model.turns.find(isInstruction)!;
    expect(turn).toMatchObject(selection);
    expect(JSON.stringify(turn.messages)).toContain('whose root is `../..`');
  },
);
