import { describe, expect, it } from 'vitest';
import { createReadyTask } from '../support/charts.ts';

const round = 'round-1';
/** Longer than any timeout after which an idle agent is flagged or reminded. */
const MINUTE_MS = 60_000;

function createTaskWithRound(dispatchFields = {}) {
  const task = createReadyTask();
  task.dispatch(dispatchFields);
  task.submit();
  return Object.assign(task, {
    ask: (fields = {}) =>
      task.send('ask', {
        caller: task.caller('executor'),
        round,
        text: 'question',
        queued: false,
        isRepeat: false,
        ...fields,
      }),
    answerAsPlanner: (fields = {}) =>
      task.send('answer', { caller: task.caller('planner'), round, text: 'planner answer', roundLimit: 10, ...fields }),
    answerAsUser: (fields = {}) => task.send('answer', { round, text: 'user answer', ...fields }),
    listAnswerStates: () =>
      task.derived.deliveries.filter(({ kind }) => kind === 'answer').map(({ by, state }) => `${by} ${state}`),
    pressKey: (key) => task.send('session.input', { session: task.session('executor'), key }),
    listUserInputs: () => task.timelineEntries.map(({ type }) => type).filter((type) => type.startsWith('user')),
  });
}

describe('a question', () => {
  it('notifies the planner, and leaves the status and the Revision as they are', () => {
    const task = createTaskWithRound();
    task.ask();
    expect(task.derived).toMatchObject({ revision: 1, round: { status: 'SENT', question: 'question' } });
    expect(task.lastDelivery()).toMatchObject({ slot: 'planner', notice: 'question', text: undefined });
  });

  it('still reaches a busy planner after the executor reports WORKING', () => {
    const task = createTaskWithRound();
    task.show('planner', 'working');
    task.ask();
    task.report('working');
    expect(task.lastDelivery()).toMatchObject({ notice: 'question', state: 'queued' });
  });

  it('is offered to the user if the planner goes idle, and the executor is not reminded', () => {
    const task = createTaskWithRound();
    task.ask();
    task.submit();
    expect(task.waits).toEqual(['questionOpen']);
    for (let count = 0; count < 3; count++) task.pass(MINUTE_MS);
    expect(task.waits).toEqual(['questionUnanswered']);
    expect(task.send('nudge')).toBe('QUESTION_OPEN');
    expect(task.derived.deliveries.filter(({ slot }) => slot === 'executor')).toHaveLength(1);
  });

  it('is accepted once, and a second one waits for the answer', () => {
    const task = createTaskWithRound();
    task.ask();
    expect(task.ask({ isRepeat: true })).toBeUndefined();
    expect(task.ask({ text: 'another' })).toBe('QUESTION_OPEN');
    task.answerAsPlanner();
    task.ask({ isRepeat: true });
    expect(task.timelineEntries.filter(({ type }) => type === 'question').map(({ question }) => question)).toEqual([
      1, 2,
    ]);
  });

  it('is not asked again by a spooled copy that lands after the answer', () => {
    const task = createTaskWithRound();
    task.ask();
    task.answerAsPlanner();
    expect(task.ask({ isRepeat: true, queued: true })).toBeUndefined();
    expect(task.derived.round.question).toBeNull();
  });

  it('is closed by a report, with its notice', () => {
    const task = createTaskWithRound();
    task.show('planner', 'working');
    task.ask();
    task.report('done');
    expect(task.derived.round.question).toBeNull();
    expect(task.lastDelivery()).toMatchObject({ notice: 'question', state: 'withdrawn' });
  });

  it('counts toward the round limit when the planner answers, and resets it when the user does', () => {
    const task = createTaskWithRound();
    const exchange = (answer) => {
      task.ask();
      answer({ roundLimit: 2 });
    };
    exchange(task.answerAsPlanner);
    exchange(() => task.answerAsUser());
    exchange(task.answerAsPlanner);
    exchange(task.answerAsPlanner);
    expect(task.derived.paused).toBe(false);
    exchange(task.answerAsPlanner);
    expect(task.waits).toContain('roundLimit');
  });
});

describe("the user's answer", () => {
  it("makes the planner's later answer a no-op, also once the next question is open", () => {
    const task = createTaskWithRound();
    task.ask();
    task.answerAsUser();
    task.answerAsPlanner();
    task.ask({ text: 'second question' });
    task.answerAsPlanner({ question: 1 });
    expect(task.listAnswerStates()).toEqual(['user typing']);
    expect(task.derived.round.question).toBe('second question');
  });

  it("replaces the planner's answer that is still queued", () => {
    const task = createTaskWithRound();
    task.show('executor', 'working');
    task.ask();
    task.answerAsPlanner();
    task.answerAsUser();
    task.show('executor', 'idle');
    expect(task.listAnswerStates()).toEqual(['planner withdrawn', 'user typing']);
  });

  it.each([
    ['reports', (task) => task.report('done')],
    ['exits', (task) => task.exit('executor')],
  ])('goes to the planner if the executor %s before it is typed', (_, endRound) => {
    const task = createTaskWithRound();
    task.show('executor', 'working');
    task.ask();
    task.answerAsUser();
    endRound(task);
    expect(task.lastDelivery()).toMatchObject({ slot: 'planner', notice: 'userAnsweredLate', text: 'user answer' });
  });

  it('goes to the planner if its arrival is still uncertain when the executor reports', () => {
    const task = createTaskWithRound();
    task.ask();
    task.answerAsUser();
    task.send('delivery.uncertain', { delivery: task.lastDelivery().id, because: 'noEvidence' });
    task.report('done');
    expect(task.lastDelivery()).toMatchObject({ slot: 'planner', notice: 'userAnsweredLate', text: 'user answer' });
  });

  it('goes to the planner after the report, and is offered again after Close', () => {
    const task = createTaskWithRound();
    task.ask();
    task.report('done');
    task.answerAsUser();
    task.close();
    expect(task.lastDelivery()).toMatchObject({ slot: 'planner', text: 'user answer', isOffered: true });
  });

  it('is refused for a question that was not asked', () => {
    const task = createTaskWithRound();
    expect(task.answerAsUser()).toBe('NO_QUESTION');
    task.ask();
    expect(task.answerAsUser({ question: 2 })).toBe('NO_QUESTION');
  });
});

describe("the user's input to the executor", () => {
  it('is recorded once per kind and round, and a dialog also without Enter', () => {
    const task = createTaskWithRound();
    for (let count = 0; count < 2; count++) {
      task.show('executor', 'dialog', { dialog: 'permission' });
      task.show('executor', 'working');
      task.pressKey('submit');
    }
    expect(task.listUserInputs()).toEqual(['userAnsweredDialog', 'userPromptedExecutor']);
  });

  it('is not recorded for a menu, an interruption, or after the report', () => {
    const task = createTaskWithRound();
    task.show('executor', 'dialog', { dialog: 'picker' });
    task.pressKey('submit');
    task.show('executor', 'working');
    task.pressKey('interrupt');
    task.report('done');
    task.pressKey('submit');
    expect(task.listUserInputs()).toEqual([]);
  });
});
