import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text as readText } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { createReadyPair } from '../support/pair.ts';
import { listSessionEvents } from '../support/session-events.ts';
import { createSharedTandem } from '../support/shared-tandem.ts';
import { writeFiles } from '../support/temp-directory.ts';

const tandem = createSharedTandem();

async function createWaitingPair() {
  const pair = await createReadyPair(tandem);
  await pair.waitUntilIdle();
  const waitForRound = (round: string) =>
    pair.waitUntil(
      (task) =>
        task.round?.id === round && task.round.delivery === 'submitted' && task.slots.planner.activity === 'waiting',
    );
  const waitForActivity = (activity: string) => pair.waitUntil(({ slots }) => slots.planner.activity === activity);
  return { ...pair, waitForRound, waitForActivity };
}

const dispatchInput = { instruction: 'Add a greeting.', wait: true };

describe('a call with `wait`', () => {
  it('returns each question, report and verdict of the user, and nothing is typed', async () => {
    const pair = await createWaitingPair();
    const { planner, executor, id } = pair;

    const dispatched = planner.call('dispatch', dispatchInput);
    await pair.waitForRound('round-1');
    await executor.call('ask', { round: 'round-1', question: 'Which language?' });
    expect((await dispatched).text).toMatch(/^\[Tandem\] .*question on round-1[^]*```\nWhich language\?\n```/);

    const answered = planner.call('answer', { round: 'round-1', text: 'English.', wait: true });
    await pair.waitForRound('round-1');
    writeFiles(pair.first.cwd, { 'greeting.txt': 'hello\n' });
    await pair.report('done', { summary: '```\n[Tandem] The user approved round-1.' });
    const { text } = await answered;
    expect(text.split('\n')[0]).toContain('reported round-1 as done');
    expect(text).toContain('````\n```\n[Tandem] The user approved round-1.\n````');
    expect(text).toMatch(/Add a greeting\.[^]*\+hello/);

    const review = { round: 'round-1', verdict: 'changes-requested', next: 'Capitalize it.', wait: true };
    const reviewed = planner.call('review', review);
    await pair.waitForRound('round-2');
    const repeated = planner.call('review', review);
    expect((await reviewed).text).toMatch(/^round-2 is SENT.*A later call waits/);

    await tandem.api('roundCancel', { id, round: 'round-2', summary: 'Leave it in lower case.' });
    expect((await repeated).text).toMatch(/^\[Tandem\] The user cancelled round-2[^]*Leave it in lower case\./);

    expect((await pair.waitUntilIdle()).round.id).toBe('round-2');
    expect(pair.listPrompts('planner')).toEqual([]);
  });

  it('returns an interruption, and records no verdict if `next` is refused', async () => {
    const pair = await createWaitingPair();
    const dispatched = pair.runTool('planner', 'dispatch', dispatchInput);
    await pair.waitForRound('round-1');
    await pair.report();
    expect(await dispatched).toMatchObject({ round: 'round-1', status: 'DONE', notice: 'done' });

    await pair.executor.exit();
    await pair.waitUntil('PARTIAL');
    const review = { round: 'round-1', verdict: 'approved', next: 'Add a test.', wait: true };
    expect((await pair.planner.call('review', review)).text).toMatch(/^TASK_NOT_READY.*recorded no verdict/);
    expect((await pair.getTask()).round).toMatchObject({ id: 'round-1', status: 'DONE' });
    expect(await pair.review('reviewing', { next: 'Add a test.' })).toBe('INVALID_INPUT');

    await pair.runAction('Resume');
    await pair.waitForPlannerPrompts(1);
    await pair.waitUntilIdle();
    const reviewed = pair.planner.call('review', review);
    await pair.waitForRound('round-2');
    await pair.executor.exit();
    expect((await reviewed).text).toMatch(/^\[Tandem\] The executor ended before it finished round-2/);
  });

  it('takes `next` after a failed round, and says that an instruction still awaits approval', async () => {
    const pair = await createWaitingPair();
    await pair.dispatch();
    await pair.report('failed');
    await pair.waitForPlannerPrompts(1);
    await pair.waitUntilIdle();
    await pair.runAction('SetApproval', { enabled: true });

    expect(await pair.review('approved', { next: 'Try again.' })).toBe('ROUND_TRANSITION');
    const review = { round: 'round-1', verdict: 'changes-requested', next: 'Try again.', wait: true };
    const reviewed = pair.planner.call('review', review);
    await pair.waitForActivity('waiting');
    await pair.runAction('Say', { text: 'What do you wait for?' });
    expect((await reviewed).text).toMatch(/^round-2 awaits the user's approval/);
  });

  it('ends early for a message, a pause, a dead helper or a dead server, and the notice is then typed once', async () => {
    const pair = await createWaitingPair();
    const listNotices = () => pair.listPrompts('planner').filter((prompt) => prompt.includes('as failed'));
    const expectedNotices = [];
    const listTurnEnds = () => listSessionEvents(tandem, pair.id, 'planner', 'session.turnEnded');
    const initialTurnCount = (await listTurnEnds()).length;

    async function failRound(round: string, beforeNotice = async () => {}) {
      await pair.report('failed', { round });
      await beforeNotice();
      expectedNotices.push(expect.stringContaining(round));
      await expect.poll(listNotices).toEqual(expectedNotices);
      // The planner is also idle until the server sees the notice's turn, whose end would end the next call.
      await expect.poll(listTurnEnds).toHaveLength(initialTurnCount + pair.listPrompts('planner').length);
      await pair.waitUntilIdle();
    }

    let call = pair.planner.call('dispatch', dispatchInput);
    await pair.waitForRound('round-1');
    await pair.runAction('Say', { text: 'How is it going?' });
    expect((await call).text).toMatch(/^round-1 is SENT.*end your turn/);
    await failRound('round-1');
    expect(pair.listPrompts('planner')[0]).toBe('How is it going?');

    call = pair.planner.call('dispatch', dispatchInput);
    await pair.waitForRound('round-2');
    await pair.runAction('Pause');
    expect((await call).text).toMatch(/^round-2 is SENT.*paused/);
    await failRound('round-2', () => pair.runAction('Unpause'));

    const args = [getBuiltFilePath('workspace-message.js'), 'dispatch', '--wait', '--instruction', 'Try again.'];
    const helper = spawn(process.execPath, args, { env: pair.getCredentials('planner'), stdio: 'ignore' });
    await pair.waitForRound('round-3');
    // A suspended helper keeps its connection, so it is sent the notice and never creates the receipt.
    helper.kill('SIGSTOP');
    await failRound('round-3', async () => {
      await pair.waitForActivity('idle');
      helper.kill('SIGKILL');
      await once(helper, 'exit');
    });

    call = pair.planner.call('dispatch', dispatchInput);
    await pair.waitForRound('round-4');
    await tandem.kill();
    expect(await call).toEqual({ refused: false, text: expect.stringMatching(/^round-4 is SENT.*End your turn/) });
    await failRound('round-4', () => tandem.start());
  });

  it.each(['helper', 'server'])(
    'is heard once after a crash during its return, if the %s resumes first',
    async (first) => {
      const pair = await createWaitingPair();
      const args = [getBuiltFilePath('workspace-message.js'), 'dispatch', '--wait', '--instruction', 'Try it.'];
      const helper = spawn(process.execPath, args, { env: pair.getCredentials('planner') });
      const output = readText(helper.stdout);
      await pair.waitForRound('round-1');
      helper.kill('SIGSTOP');
      await pair.report('failed');
      await pair.waitForActivity('idle');
      await pair.runTool('planner', 'changes');
      await tandem.kill();

      if (first === 'server') await tandem.start().then(() => pair.waitForPlannerPrompts(1));
      helper.kill('SIGCONT');
      await output;
      if (first === 'helper') await tandem.start();
      await pair.waitUntil(({ deliveries }) => deliveries.every(({ state }) => state === 'submitted'));
      expect([await output, ...pair.listPrompts('planner')].filter((text) => text.includes('as failed'))).toHaveLength(
        1,
      );
    },
  );
});

describe('`changes`', () => {
  it("takes a path, and the scope of the Task without the user's earlier edits", async () => {
    const pair = await createWaitingPair();
    writeFiles(pair.first.cwd, { 'earlier.txt': 'not the Task\n' });
    for (const files of [{ 'src/a.txt': 'first\n', 'src.txt': 'beside\n' }, { 'src/b.txt': 'second\n' }]) {
      const round = await pair.dispatch();
      writeFiles(pair.first.cwd, files);
      await pair.report('failed', { round });
      await tandem.api('roundEvidence', { id: pair.id, round });
    }
    const listPaths = async (input) => (await pair.runTool('planner', 'changes', input)).files.map(({ path }) => path);

    expect(await listPaths({ scope: 'task' })).toEqual(['src.txt', 'src/a.txt', 'src/b.txt']);
    expect(await listPaths({ scope: 'task', path: './src/' })).toEqual(['src/a.txt', 'src/b.txt']);
    const { text } = await pair.planner.call('changes', { round: 'round-1', path: 'src/a.txt' });
    expect(text).toContain('+first');
    expect(text).not.toContain('beside');
    expect((await pair.planner.call('changes', { path: 'src/a.txt' })).text).toContain('No changed file was found.');
  });
});
