import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPairDriver, createReadyPair, getErrorCode } from '../support/pair.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { createRepository, runGit, writeFiles } from '../support/temp-directory.ts';
import { commitFiles } from '../support/worktree.ts';

const tandem = createSharedTandem();
const { repository, scripted } = tandem;
const appDirectory = join(repository, 'packages/app');
commitFiles(repository, { 'packages/app/main.ts': 'one\n' });

const createConversation = (cwd: string) => scripted.createConversation({ cwd });

test('a Task starts where the command ran, in its worktree too, and its diffs cover the repository', async () => {
  const args = ['--json', 'task', 'new', '--worktree', '--planner-model', '--yolo "$(x)"', '--planner-effort', 'a"b'];
  const { id } = JSON.parse((await tandem.runCli(args, { cwd: appDirectory })).stdout);
  const pair = createPairDriver(tandem, id);
  const { cwd, worktree, ...task } = await pair.waitUntilIdle();
  expect(cwd).toBe(join(worktree!.path, 'packages/app'));
  expect(task).toMatchObject({ rootDirectory: worktree!.path, subdirectory: 'packages/app' });
  expect(task.slots).toMatchObject({ planner: { effort: 'a"b' }, executor: { model: null } });
  const roles = scripted.listEntries('role', { task: id }).map(({ text }) => text);
  expect(roles).toEqual(
    Array(2).fill(expect.stringContaining('`packages/app` in the repository, whose root is `../..`')),
  );

  await pair.dispatch();
  writeFiles(worktree!.path, { 'README.md': 'changed\n', 'packages/app/main.ts': 'two\n' });
  await pair.report();
  const listChanges = async (path: string) =>
    (await pair.runTool('planner', 'changes', { path })).files.map((file) => file.path);
  expect(await listChanges('../..')).toEqual(['README.md', 'packages/app/main.ts']);
  expect(await listChanges('README.md')).toEqual(['README.md']);
  expect(await listChanges('main.ts')).toEqual(['packages/app/main.ts']);

  // A restarted server adopts the Sessions, and Reopen keeps the directory, the model and the effort.
  await tandem.kill();
  await tandem.start();
  expect((await pair.waitUntilIdle()).slots.planner!.generation).toBe(1);
  await pair.runAction('Close');
  await pair.runAction('Resume');
  await pair.waitUntilIdle();
  expect(pair.listLaunches().map((launch) => launch.cwd)).toEqual(Array(4).fill(cwd));
  for (const { argv } of pair.listLaunches('planner'))
    expect(argv).toEqual(expect.arrayContaining(['--model=--yolo "$(x)"', 'model_reasoning_effort="a\\"b"']));
});

test('a directory or a selection that cannot be used is refused with its cause', async () => {
  const nested = createRepository(join(repository, 'nested'));
  const cases = [
    [{ subdirectory: 'absent' }, /no folder .*absent/],
    [{ subdirectory: 'README.md' }, /is a file/],
    [{ subdirectory: '..' }, /not in the working tree/],
    [{ subdirectory: 'nested' }, /is in the repository .*nested/],
    [{ plannerModel: 'a\nb' }, /plannerModel: has a control character/],
    [{ executor: 'plain', executorModel: 'large' }, /no option of plain for the model "large"/],
    [{ custom: ['', ''], plannerEffort: 'high' }, /takes no .*effort/],
    [{ conversation: createConversation(nested) }, `belongs to ${nested}, not to ${repository}`],
    [{ conversation: createConversation('/gone/shop') }, 'belongs to /gone/shop, which is gone'],
    [{ conversation: createConversation(appDirectory), worktree: true }, `belongs to ${appDirectory}, which a new`],
  ] as const;
  for (const [request, message] of cases) await expect(tandem.createTask(request)).rejects.toThrow(message);
  rmSync(nested, { recursive: true });
});

test('the list shows each Conversation with its Task, and choosing one chooses its directory', async () => {
  const root = createRepository(join(tandem.rootDirectory, 'listed'), { 'docs/guide.md': 'text\n' });
  const docs = join(root, 'docs');
  const [atRoot, inDocs] = [createConversation(root), createConversation(docs)];
  createConversation(`${root}-copy`);

  const created = await tandem.createReadyTask({ project: root, conversation: inDocs, title: 'Guide' });
  expect(created).toMatchObject({ cwd: docs, conversation: { id: inDocs } });
  const listed = await tandem.runCliJson('conversations', root);
  expect(Object.fromEntries(listed.map(({ id, ...rest }) => [id, rest]))).toEqual({
    [atRoot]: expect.objectContaining({ agent: 'codex', taskId: null, subdirectory: null }),
    [inDocs]: expect.objectContaining({ taskId: created.id, taskTitle: 'Guide', updatedAt: expect.any(Number) }),
  });
  expect((await tandem.runCli(['conversations'], { cwd: docs })).stdout.match(/^\S{36} .*/gm)).toEqual([
    expect.stringMatching(`${inDocs}  codex .* ${created.id}  docs +Guide`),
  ]);

  // The recovery dialog's choice.
  scripted.setBehaviour('planner', { records: 'none' });
  const { id } = await tandem.createTask({ project: docs });
  await tandem.api('workspaceTaskClose', { id });
  scripted.setBehaviour('planner', {});
  await tandem.api('workspaceTaskResume', { id, conversation: atRoot });
  expect(await tandem.waitUntilIdle(id)).toMatchObject({ cwd: root, conversation: { id: atRoot } });
});

test('"Continue in a new Task" starts in the directory of the other Conversation, or is not offered', async () => {
  const [plain, linked] = [join(tandem.rootDirectory, 'plain'), join(tandem.rootDirectory, 'linked')];
  mkdirSync(plain);
  runGit(repository, 'worktree', 'add', '--quiet', '--detach', linked);

  async function switchDirectory(id: string, directory: string) {
    const pair = createPairDriver(tandem, id);
    await pair.waitUntilIdle();
    await pair.planner.resume(createConversation(directory));
    const task = await pair.waitUntil(({ conversation }) => conversation.state === 'conflict');
    expect(task.conversation.otherDirectory).toBe(directory);
    return task;
  }

  let { id } = await createReadyPair(tandem, { plannerModel: 'large' });
  for (const directory of [appDirectory, linked]) {
    const { actions, conversation } = await switchDirectory(id, directory);
    expect(actions.handOver.allowed).toBe(true);
    const successor = await tandem.api('workspaceTaskHandOver', { id });
    expect(successor).toMatchObject({ cwd: directory, conversation: { id: conversation.other } });
    expect(successor.slots.planner!.model).toBe('large');
    id = successor.id;
  }

  expect((await switchDirectory(id, plain)).actions.handOver).toMatchObject({ code: 'CONVERSATION_WRONG_PROJECT' });
  await expect(tandem.api('workspaceTaskHandOver', { id })).rejects.toThrow(`belongs to ${plain}`);
});

test('a plain directory becomes a repository only on request, and never the home directory', async () => {
  const path = join(tandem.rootDirectory, 'notes');
  writeFiles(path, { 'todo.txt': 'text\n' });
  expect(await tandem.runCliJson('task', 'new', '--project', path)).toMatchObject({
    error: { code: 'NOT_A_REPOSITORY' },
  });
  expect(existsSync(join(path, '.git'))).toBe(false);

  expect(await tandem.runCliJson('project', 'init', path)).toMatchObject({ path });
  expect(runGit(path, 'status', '--porcelain')).toBe('?? todo.txt\n');
  for (const refused of [tandem.homeDirectory, tandem.rootDirectory, join(path, '.git')])
    expect(await getErrorCode(tandem.api('projectOpen', { path: refused, initialize: true }))).toBe('INVALID_INPUT');
  expect(await tandem.api('projectOpen', { path: appDirectory, initialize: true })).toMatchObject({ path: repository });
});

test('agent commands are imported only with the token of the preview that showed them', async () => {
  const path = createRepository(join(tandem.rootDirectory, 'imported'));
  const writeConfig = (...agents: object[]) =>
    writeFiles(path, { '.agent-bus/config.json': JSON.stringify({ version: 1, agents }) });
  const wrapper = { id: 'antigravity', adapter: 'antigravity-cli', command: './bin/agy', args: ['--mode', 'a b'] };
  const settings = await tandem.api('settingsGet', {});

  writeConfig({ ...wrapper, command: 'agy\u202e' });
  expect(await tandem.api('importRun', { path })).toMatchObject({
    agentCommands: null,
    skipped: [{ reason: /invisible/ }],
  });
  writeConfig(
    wrapper,
    { id: 'codex', adapter: 'codex-cli', args: ['--last'] },
    { id: 'bot', adapter: 'generic-cli', command: 'bot', args: ['{prompt}'] },
  );
  const { stdout } = await tandem.runCli(['import', path]);
  expect(stdout).toMatch(/"codex": Its args hold "--last"[^]*"bot": Its args hold \{prompt\}/);
  expect(stdout).toContain(`antigravity: ${path}/bin/agy --mode 'a b'`);
  const [, token] = /--agents (\w+)/.exec(stdout)!;

  writeConfig({ ...wrapper, command: 'other' });
  expect(await getErrorCode(tandem.api('importAgents', { path, token }))).toBe('INVALID_INPUT');
  expect(await tandem.api('settingsGet', {})).toEqual(settings);

  writeConfig(wrapper);
  await tandem.runCli(['import', path, '--agents', token]);
  const antigravity = { ...settings.agents.antigravity, command: `${path}/bin/agy`, args: wrapper.args };
  expect((await tandem.api('settingsGet', {})).agents).toMatchObject({ codex: settings.agents.codex, antigravity });
});
