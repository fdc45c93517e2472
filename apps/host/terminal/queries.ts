import type { Terminal } from '@xterm/headless';
import type { KeyboardModes } from '#shared/terminal/keyboard-modes';
import type { Colors } from '#shared/node/terminal-colors';

export const STATUS_OSC_CODE = 7501;

/** Converts `#1a2b3c` to the X11 format, `rgb:1a1a/2b2b/3c3c`. */
const formatX11Color = (color: string): string => `rgb:${color.slice(1).replace(/../g, '$&$&/').slice(0, -1)}`;

/**
 * Passes the response to each terminal query to `sendResponse`: xterm.js's own (cursor, device, modes), and those that
 * it doesn't implement.
 */
export function registerQueryHandlers(
  terminal: Terminal,
  keyboard: KeyboardModes,
  getColors: () => Colors,
  sendResponse: (text: string) => void,
): void {
  terminal.onData(sendResponse);

  terminal.parser.registerCsiHandler({ prefix: '?', final: 'u' }, () => {
    sendResponse(`\x1b[?${keyboard.kitty}u`);
    return true;
  });

  // OSC 10, 11 and 12: foreground, background and cursor. Each further `?` in a sequence queries the next colour.
  const dynamicColors = ['foreground', 'background', 'foreground'] as const;
  for (const firstIndex of dynamicColors.keys()) {
    terminal.parser.registerOscHandler(10 + firstIndex, (payload) => {
      for (const [offset, parameter] of payload.split(';').entries()) {
        const name = dynamicColors[firstIndex + offset];
        if (name && parameter === '?')
          sendResponse(`\x1b]${10 + firstIndex + offset};${formatX11Color(getColors()[name])}\x1b\\`);
      }
      return true;
    });
  }

  // Claude Code sends its status only to a terminal that responds to this query.
  terminal.parser.registerOscHandler(STATUS_OSC_CODE, (payload) => {
    if (payload === '?') sendResponse(`\x1b]${STATUS_OSC_CODE};?\x1b\\`);
    return payload === '?';
  });
}
