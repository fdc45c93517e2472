import { type Emulator, getInternals } from './internals.ts';

/** The only kitty keyboard flag that Tandem supports. It distinguishes Shift+Enter from Enter, and Escape from Alt. */
const DISAMBIGUATE = 1;

/** The protocol requires a limit, so that a program that never pops uses bounded memory. */
const MAX_STACK_DEPTH = 16;

const flattenParameters = (parameters: (number | number[])[]) => parameters.flat();

/** The key encodings that a program has requested. xterm.js implements neither kitty's nor modifyOtherKeys. */
export class KeyboardModes {
  /** Each screen's kitty flags, the current ones last. */
  readonly stacks = { normal: [0], alternate: [0] };
  /** The level of xterm's older protocol for modified keys. */
  modifyOtherKeys = 0;
  readonly #terminal: Emulator;

  constructor(terminal: Emulator) {
    this.#terminal = terminal;
    const registerHandler = (prefix: string, final: string, handle: (...parameters: number[]) => void) =>
      terminal.parser.registerCsiHandler({ prefix, final }, (parameters) => {
        handle(...flattenParameters(parameters));
        return true;
      });

    registerHandler('>', 'u', (flags = 0) => {
      if (this.#stack.push(flags & DISAMBIGUATE) > MAX_STACK_DEPTH) this.#stack.shift();
    });
    registerHandler('<', 'u', (count) => {
      this.#stack.splice(-(count || 1));
      if (this.#stack.length === 0) this.#stack.push(0);
    });
    registerHandler('=', 'u', (flags = 0, mode = 1) => {
      const requestedFlags = mode === 2 ? this.kitty | flags : mode === 3 ? this.kitty & ~flags : flags;
      this.#stack.splice(-1, 1, requestedFlags & DISAMBIGUATE);
    });
    registerHandler('>', 'm', (resource, level = 0) => {
      if (resource === 4) this.modifyOtherKeys = level;
    });
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      Object.assign(this.stacks, { normal: [0], alternate: [0] });
      this.modifyOtherKeys = 0;
      return false;
    });
  }

  get kitty(): number {
    return this.#stack.at(-1) ?? 0;
  }

  get #stack(): number[] {
    const { buffers } = getInternals(this.#terminal);
    return buffers.active === buffers.alt ? this.stacks.alternate : this.stacks.normal;
  }
}
