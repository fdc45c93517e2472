import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import type { Tandem } from './tandem.ts';

/** Subscribes to the push stream until the test ends. It resolves at `hello`. */
export async function followStream(tandem: Tandem) {
  const { url, token } = tandem.readAddress();
  const socket = new WebSocket(`${url}/api/stream`, ['tandem', `bearer.${token}`]);
  const pushes = [];
  socket.on('message', (data: Buffer) => pushes.push(JSON.parse(data.toString())));
  onTestFinished(() => socket.terminate());
  await once(socket, 'message');
  return { socket, pushes };
}
