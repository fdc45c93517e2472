import type { AgentCall } from '#protocol/tools';
import type { FastifyBaseLogger } from 'fastify';
import { definePlugin } from '../http/plugin.ts';
import { callTool, type ToolDependencies } from './calls.ts';
import { startToolSocketServer, type CallConnection } from './socket-server.ts';
import { WaitingCalls } from './waiting-calls.ts';

interface Dependencies extends Omit<ToolDependencies, 'waitingCalls'> {
  logger: FastifyBaseLogger;
  /** Tool calls wait for this promise. */
  ready: Promise<unknown>;
}

/** The tools that the agents call through `workspace-message`. */
export function createToolsPlugin({ logger, ready, ...dependencies }: Dependencies) {
  const { dataDirectory } = dependencies;
  const waitingCalls = new WaitingCalls(dependencies);
  const handleCall = (call: AgentCall, connection: CallConnection) =>
    ready.then(() => callTool({ ...dependencies, waitingCalls }, call, connection));
  return definePlugin({
    effects: { returnToCall: (effectCall) => waitingCalls.returnNotice(effectCall) },
    start: () => startToolSocketServer({ dataDirectory, logger, handleCall }),
  });
}
