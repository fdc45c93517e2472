/** A Task whose rounds the benchmark drives, through each Session's MCP helper. */
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { writeFiles } from '../support/temp-directory.ts';
import { createTandem, type Tandem } from '../support/tandem.ts';
import { isIdle, type WaitUntil } from './stream.ts';

/**
 * Uses the scripted Codex in both slots, with zero-length turns. Unlike Antigravity, it needs no delay before Enter.
 */
export function createTandemWithInstantAgents(): Tandem {
  const tandem = createTandem({ settings: { executor: 'codex', roundLimit: 1000 } });
  tandem.scripted.setBehaviour('all', { turnMs: 0 });
  return tandem;
}

async function connectHelper(tandem: Tandem, task: string, slot: string) {
  const { env, session } = tandem.scripted.listEntries('launch', { task, slot }).at(-1)!;
  const _meta = { threadId: tandem.scripted.listEntries('conversation', { session })[0].id };
  const client = new Client({ name: 'bench', version: '1' });
  const args = [getBuiltFilePath('workspace-message.js'), 'mcp'];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));

  async function callTool(name: string, input = {}): Promise<string> {
    const { content, isError } = await client.callTool({ name, arguments: input, _meta });
    if (isError) throw new Error(content[0].text);
    return content[0].text;
  }
  return { call: callTool, close: () => client.close() };
}

export async function createBenchmarkPair(tandem: Tandem, waitUntil: WaitUntil) {
  const { id, cwd } = await tandem.createTask();
  await waitUntil(id, isIdle);
  const [planner, executor] = [await connectHelper(tandem, id, 'planner'), await connectHelper(tandem, id, 'executor')];
  let roundCount = 0;
  const getRoundId = () => `round-${roundCount}`;

  return {
    id,
    planner,
    dispatch(instruction = 'Do the work.', wait = false) {
      roundCount += 1;
      return planner.call('dispatch', { instruction, wait });
    },
    edit: (lineCount = 1) => writeFiles(cwd, { 'work.txt': `The work of ${getRoundId()}.\n`.repeat(lineCount) }),
    report: (summary = 'It is done.') => executor.call('report', { round: getRoundId(), status: 'done', summary }),
    review: (summary = 'It is good.') => planner.call('review', { round: getRoundId(), verdict: 'approved', summary }),
    /** Waits until the round's instruction or notice has been delivered, and the resulting turn has ended. */
    waitForDelivery: (kind: 'instruction' | 'notice') =>
      waitUntil(
        id,
        (task) =>
          task.deliveries.some((delivery) => delivery.kind === kind && delivery.round === getRoundId()) && isIdle(task),
      ),
    close: () => Promise.all([planner.close(), executor.close()]),
  };
}
