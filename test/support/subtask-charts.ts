import { createChartTask, createReadyTask } from './charts.ts';

/** A READY parent on the charts alone, with its child Tasks. `deliverMessages` does the work of the outbox. */
export function createChartTree() {
  const parent = createReadyTask();
  const tasksById = new Map([['t', parent]]);
  const deliveredEffects = new Set();
  const getSubtask = (number) => parent.derived.subtasks[number - 1];
  const sendPlannerCall = (type, fields) => {
    const settings = { roundLimit: tree.roundLimit, projectRequiresApproval: false };
    const refusal = parent.send(type, { caller: parent.caller('planner'), text: 'text', ...settings, ...fields });
    tree.deliverMessages();
    return refusal;
  };
  const getRoundFields = (number) => ({ subtask: `subtask-${number}`, round: getSubtask(number).round.split('.')[1] });

  const tree = {
    parent,
    roundLimit: 100,
    getSubtask,
    getChild: (number) => tasksById.get(getSubtask(number).childId),
    listStates: () => parent.derived.subtasks.map(({ state }) => state),

    deliverMessages() {
      const findMessage = () =>
        [...tasksById.values()].flatMap((task) => task.asked('sendToTask')).find((each) => !deliveredEffects.has(each));
      for (let effect; (effect = findMessage());) {
        deliveredEffects.add(effect);
        tasksById.get(effect.taskId).send(effect.event.type, effect.event);
      }
    },

    delegate(count, fields = {}) {
      const subtasks = Array.from({ length: count }, (_, index) => ({
        childId: `c${parent.derived.subtasks.length + index + 1}`,
        title: 'title',
        text: 'instruction',
        agent: 'antigravity',
      }));
      return sendPlannerCall('delegate', { subtasks, parallelLimit: 4, ...fields });
    },

    createChild(number) {
      const { childId: id, name } = getSubtask(number);
      const parentLink = { id: 't', name, planner: 'codex' };
      tasksById.set(id, createChartTask({ mode: 'subtask', id, parent: parentLink }));
      parent.send('subtask.created', { subtask: name });
      tree.deliverMessages();
    },

    /** Creates the child, and takes it until its executor has the instruction. */
    startChild(number) {
      tree.createChild(number);
      tree.actInChild(number, (child) => {
        child.bringUp('executor');
        child.submit();
        child.show('executor', 'working');
      });
    },

    actInChild(number, action) {
      const result = action(tree.getChild(number));
      tree.deliverMessages();
      return result;
    },

    actInParent(type, fields) {
      const refusal = parent.send(type, fields);
      tree.deliverMessages();
      return refusal;
    },

    report: (number, status = 'done') =>
      tree.actInChild(number, (child) => {
        child.report(status);
        child.captureEnd();
      }),
    review: (number, verdict, fields = {}) =>
      sendPlannerCall('reviewSubtask', { ...getRoundFields(number), verdict, ...fields }),
    answer: (number) => sendPlannerCall('answerSubtask', getRoundFields(number)),
    cancel: (number) => sendPlannerCall('cancelSubtask', getRoundFields(number)),
    finish: () => sendPlannerCall('finish', { hasCheck: true }),

    /** Ends the running integration: with the error `code`, or successfully. */
    endIntegration(code) {
      const { request } = parent.derived.gitAction;
      tree.actInParent(code ? 'git.failed' : 'git.succeeded', code ? { request, code } : { request, isChecked: true });
    },
  };
  return tree;
}
