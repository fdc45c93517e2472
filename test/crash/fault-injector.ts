// Loaded into the server before its own code. With FAULT_INJECTION="commit before 7", it kills the process just before its
// seventh commit; with "effect after 2", just after its second launch, stop or write has gone to the Session Host; with
// "event:close before 1", just before the first commit that logs a `close` event; with "fileWrite before 2", just
// before the second file of an Undo, a Redo, an Update or an integration is renamed into a working tree; with "parentWrite", the same
// outside Tandem's worktrees; with "git after 3", just after its third Git process has started;
// with "return after 1",
// just after the first commit that gives a notice to a waiting call.
import childProcess from 'node:child_process';
import fs from 'node:fs/promises';
import { syncBuiltinESMExports } from 'node:module';
import { StatementSync } from 'node:sqlite';

const [operation, timing, count] = process.env.FAULT_INJECTION.split(' ');
let operationCount = 0;

const killSelf = () => process.kill(process.pid, 'SIGKILL');

function runWithFault(operationType, action, onAfter = killSelf) {
  const shouldKill = operationType === operation && ++operationCount === Number(count);
  if (shouldKill && timing === 'before') killSelf();
  const result = action();
  if (shouldKill) onAfter();
  return result;
}

const run = Reflect.get(StatementSync.prototype, 'run');
let commitType = 'commit';
StatementSync.prototype.run = function (...values) {
  if (this.sourceSQL.startsWith('INSERT INTO log') && operation === `event:${JSON.parse(values[3]).event.type}`)
    commitType = operation;
  if (
    operation === 'return' &&
    this.sourceSQL.startsWith('INSERT INTO outbox') &&
    JSON.parse(values[1]).type === 'returnToCall'
  )
    commitType = operation;
  return runWithFault(this.sourceSQL === 'COMMIT' && commitType, () => run.apply(this, values));
};

const { rename } = fs;
fs.rename = (from, to) => {
  const type = operation === 'parentWrite' && !String(from).includes('/worktrees/') ? operation : 'fileWrite';
  return runWithFault(String(from).includes('/.tandem-') && type, () => rename(from, to));
};
const { spawn } = childProcess;
childProcess.spawn = (command, ...rest) => runWithFault(command === 'git' && 'git', () => spawn(command, ...rest));
syncBuiltinESMExports();

// A request is written to the socket in the same tick in which it is serialised.
const { stringify } = JSON;
JSON.stringify = (value, ...rest) => {
  const isEffect = ['launch', 'stop', 'write'].includes(value?.request?.type);
  return runWithFault(
    isEffect && 'effect',
    () => stringify(value, ...rest),
    () => setImmediate(killSelf),
  );
};
