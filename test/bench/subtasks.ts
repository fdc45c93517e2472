/** Subtasks compared with the same work as consecutive rounds. The planner and every executor are the real Codex. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startModelStub } from '../../fixtures/model/stub.ts';
import { codexVersions, setUpCodex } from '../support/codex.ts';
import {
  createDelegatingPlanner,
  createSequentialPlanner,
  getExecutorResponse,
  hasDelegateTool,
} from '../support/delegating-model.ts';
import { createTandem } from '../support/tandem.ts';
import { commitFiles } from './generated-files.ts';
import type { Row, Section } from './section.ts';

const SEQUENTIAL = 'consecutive rounds';
const RUN_TIMEOUT_MS = 180_000;

interface Workload {
  assignmentCount: number;
  fileCount: number;
  /** How long the model takes for each assignment. */
  workMs: number;
}

/** Measures from the planner's first request until the request that follows its `finish`. */
async function measureRun({ assignmentCount, fileCount, workMs }: Workload, createPlanner = createDelegatingPlanner) {
  const assignments = Array.from({ length: assignmentCount }, (_, index) => ({
    instruction: `Write part ${index}.`,
    command: `echo ${index} > part-${index}.txt`,
  }));
  const runPlanner = createPlanner({ assignments });
  const requestTimes: number[] = [];
  const completion = Promise.withResolvers<void>();
  let hasCalledFinish = false;

  const model = await startModelStub(async (turn) => {
    if (!hasDelegateTool(turn)) {
      const response = getExecutorResponse({ assignments }, turn);
      return 'shell' in response ? sleep(workMs, response) : response;
    }
    requestTimes.push(performance.now());
    if (hasCalledFinish) completion.resolve();
    const response = await runPlanner(turn);
    hasCalledFinish ||= 'tool' in response && response.tool === 'finish';
    return response;
  });
  const tandem = createTandem();
  const timeout = setTimeout(
    () => completion.reject(new Error(`The planner did not finish within ${RUN_TIMEOUT_MS} ms.`)),
    RUN_TIMEOUT_MS,
  );
  try {
    await commitFiles(tandem.repository, fileCount);
    const home = join(tandem.rootDirectory, 'codex-user');
    const { agent } = setUpCodex({ version: codexVersions[0], home, model: model.url, trusted: [tandem.repository] });
    tandem.configure({ executor: 'codex', agents: { codex: agent }, parallelLimit: assignmentCount, roundLimit: 100 });
    await tandem.start();
    await tandem.runCli(['project', 'check', 'true']);
    const { id } = await tandem.createTask({ prompt: 'Write the parts.' });
    await completion.promise;

    await tandem.waitUntil(id, ({ phase }) => phase === 'finished');
    const partCount = readdirSync(tandem.repository).filter((name) => name.startsWith('part-')).length;
    if (partCount !== assignmentCount) throw new Error(`The parent has ${partCount} of ${assignmentCount} parts.`);
    return { seconds: (requestTimes.at(-1)! - requestTimes[0]) / 1000, requestCount: requestTimes.length };
  } finally {
    clearTimeout(timeout);
    await tandem.dispose();
    await model.close();
  }
}

export const measureSubtasks: Section = async ({ quick, isSelected }) => {
  const workMs = quick ? 2000 : 20_000;
  const workloads = [
    { assignmentCount: 4, fileCount: 500, hasPeer: true },
    { assignmentCount: quick ? 8 : 16, fileCount: 500 },
    { assignmentCount: 4, fileCount: quick ? 5000 : 50_000 },
  ];

  const rows: Row[] = [];
  for (const { hasPeer, ...size } of workloads) {
    const name = `${size.assignmentCount} subtasks of ${workMs / 1000} s, ${size.fileCount.toLocaleString('en')} files`;
    const requestsName = `${name}: the planner's requests`;
    if (!isSelected(requestsName)) continue;
    const run = await measureRun({ ...size, workMs });
    const peer = hasPeer ? await measureRun({ ...size, workMs }, createSequentialPlanner) : undefined;
    // The target is defined for assignments of 20 s.
    const target = peer && !quick ? { atMost: 1 / 3, of: SEQUENTIAL } : undefined;
    rows.push(
      { name, unit: 's', value: run.seconds, peers: peer && { [SEQUENTIAL]: peer.seconds }, target },
      {
        name: requestsName,
        unit: 'requests',
        value: run.requestCount,
        peers: peer && { [SEQUENTIAL]: peer.requestCount },
      },
    );
  }
  return rows;
};
