/** The host's headless terminal and every viewer parse the same bytes, so they must share this configuration. */
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { type Emulator, getInternals } from './internals.ts';
import { KeyboardModes } from './keyboard-modes.ts';
import { installLinkCache } from './link-cache.ts';
import { limitOutputCost } from './output-limits.ts';

/** Rows of scrollback. A long agent turn prints several hundred. */
export const SCROLLBACK_ROWS = 5000;

export const emulatorOptions = { scrollback: SCROLLBACK_ROWS, allowProposedApi: true, logLevel: 'off' } as const;

/**
 * Inline agents scroll their transcript out of a region at the top with `CSI S`, and expect it in the scrollback.
 * xterm.js drops those rows: https://github.com/xtermjs/xterm.js/issues/6010
 */
function keepScrolledRows(terminal: Emulator): void {
  const { buffers, _bufferService, _inputHandler } = getInternals(terminal);

  terminal.parser.registerCsiHandler({ final: 'S' }, (parameters) => {
    const buffer = buffers.active;
    if (buffer !== buffers.normal || buffer.scrollTop !== 0) return false;

    const previousBase = buffer.ybase;
    const count = Math.min(Number(parameters[0]) || 1, buffer.scrollBottom + 1);
    for (let row = 0; row < count; row++) _bufferService.scroll(_inputHandler._eraseAttrData());
    buffer.savedY += buffer.ybase - previousBase;
    _inputHandler._dirtyRowTracker.markAllDirty();
    return true;
  });
}

/** Configures a terminal that was created with `emulatorOptions`. */
export function configureEmulator(terminal: Emulator): KeyboardModes {
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = '11';
  keepScrolledRows(terminal);
  limitOutputCost(terminal);
  installLinkCache(terminal);
  return new KeyboardModes(terminal);
}
