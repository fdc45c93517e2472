import type { PresenceMessage } from '#protocol/notifications';

/** The shortest interval between two reports of input. It is far below the server's idle timeout. */
const REPORT_INTERVAL_MS = 2000;

/** Tells the server of input while this tab has the focus, and when it loses it, until `signal` aborts. */
export function reportPresence(socket: WebSocket, signal: AbortSignal): void {
  let reportedAt: number | undefined;

  function sendPresence(isActive: boolean): void {
    if (socket.readyState !== WebSocket.OPEN) return;
    reportedAt = isActive ? performance.now() : undefined;
    socket.send(JSON.stringify({ type: 'presence', isActive } satisfies PresenceMessage));
  }

  function handleInput(): void {
    const isDue = reportedAt === undefined || performance.now() - reportedAt >= REPORT_INTERVAL_MS;
    if (isDue && document.hasFocus()) sendPresence(true);
  }

  // Capturing, because a terminal stops the propagation of its keys.
  for (const type of ['keydown', 'pointerdown', 'pointermove', 'wheel'])
    addEventListener(type, handleInput, { signal, capture: true, passive: true });
  addEventListener('focus', handleInput, { signal });
  addEventListener('blur', () => sendPresence(false), { signal });
  document.addEventListener('visibilitychange', () => document.hidden && sendPresence(false), { signal });
}
