import { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';
import { HandoverMessage, TERMINAL_PATH } from '#protocol/host';

/**
 * Accepts viewers' sockets from the server that started this process, and calls `handleUpgrade` with the request of
 * each. The sockets are closed when that server exits, because only the server authorizes viewers.
 */
export function acceptViewerHandovers(handleUpgrade: (request: IncomingMessage) => void): void {
  const sockets = new Set<Socket>();
  let corkedSocket: Socket | undefined;

  function acceptSocket(socket: Socket, id: string, headers: Record<string, string>): void {
    sockets.add(socket);
    socket.once('close', () => sockets.delete(socket));

    // A viewer sends nothing before the upgrade response. Corking until `released` keeps the server from reading input.
    socket.cork();
    corkedSocket = socket;
    handleUpgrade(Object.assign(new IncomingMessage(socket), { method: 'GET', url: TERMINAL_PATH + id, headers }));
  }

  function disconnectAll(): void {
    for (const socket of sockets) socket.destroy();
  }

  process.on('disconnect', disconnectAll).on('message', (data, socket) => {
    const message = HandoverMessage.safeParse(data).data;
    switch (message?.type) {
      case 'viewer':
        // `socket` is undefined if the viewer disconnected during the handover.
        if (socket instanceof Socket) acceptSocket(socket, message.id, message.headers);
        return;
      case 'released':
        corkedSocket?.uncork();
        corkedSocket = undefined;
        return;
      case 'dismiss':
        return disconnectAll();
      case undefined:
        // An unknown message is ignored.
        if (socket instanceof Socket) socket.destroy();
    }
  });
}
