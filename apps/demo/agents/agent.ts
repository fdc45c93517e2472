import { setTimeout as pause } from 'node:timers/promises';
import { withMutex } from '#shared/node/mutex';
import { serveControls } from './control.ts';
import { drawFrame, type Entry, type Frame } from './drawing.ts';
import { createKeyReader, type Key } from './keys.ts';
import { behaviour, appendJournalEntry, script } from './launch.ts';
import { spawnSignalIgnoringChild } from './process.ts';
import { runScriptedRole } from './scripted-role.ts';
import type { Behaviour, Controls, ScreenName, ToolResult } from './script.ts';

/** About as long as a turn of the real Codex against the model stub. */
const DEFAULT_TURN_MS = 50;

/** Above this length, Codex collapses a paste into a label. */
const MAX_UNFOLDED_PASTE = 1000;

/** Matches before the planner's role, where it follows a message. */
const APPENDED_ROLE_PATTERN = /\n\n(?=\[Tandem\] (?:You are the planner|你是一对编程智能体中的规划者))/;

/** Matches before the planner's context, where it follows a message without the role. */
const APPENDED_CONTEXT_PATTERN = /\n\n(?=\[Tandem\] (?:Context:|背景：))/;

export interface Dialog {
  name: string;
  text: string;
  /** The first is selected. One that says "Quit" or "exit" ends the agent. */
  choices: string[];
  hint?: string;
}

/** The state to render. Each CLI has its own layout. */
export interface View {
  transcript: Entry[];
  draft: string;
  working: boolean;
  dialog?: Dialog & { selected: number };
}

/** The base class of the scripted CLIs: a composer, dialogs, turns, and the controls that tests use. */
export abstract class ScriptedAgent implements Controls {
  protected transcript: Entry[] = [];
  private draft: { text: string; label?: string }[] = [];
  private dialog?: Dialog & { selected: number; close(): void };
  private runningTurns = 0;
  private releaseTurn?: () => void;
  private pastedAt = 0;

  protected abstract renderFrame(view: View): Frame;
  protected abstract getDialog(screen: ScreenName): Dialog;
  protected abstract getPasteLabel(text: string): string;
  protected abstract callTool(tool: string, input: Record<string, unknown>, thread?: string): Promise<ToolResult>;

  /** Runs after the startup screens, before the composer shows. */
  protected async open(): Promise<void> {}
  protected persistEntry(_entry: Entry): void {}
  protected recordTurnStart(): void {}
  protected recordTurnEnd(): void {}
  protected async runCommand(text: string): Promise<void> {
    if (text === '/quit' || text === '/exit') this.exit();
    else this.say(`A scripted agent does not run ${text.split(/\s/)[0]}.`);
  }

  async start(role: string | undefined): Promise<void> {
    if (script.sockets) serveControls(script.sockets, this);
    process.stdin.setRawMode(true).setEncoding('utf8');
    process.stdin.on(
      'data',
      createKeyReader((key) => this.handleKey(key)),
    );
    process.stdout.on('resize', () => this.draw());
    process.stdout.write('\x1b[?1049h\x1b[?2004h');

    for (const screen of behaviour.startup ?? []) {
      if (screen === 'loading' && behaviour.loadingMs) setTimeout(() => this.dismiss(), behaviour.loadingMs);
      await this.showDialog(this.getDialog(screen));
    }
    await this.open();

    if (role && !behaviour.skipRole) {
      appendJournalEntry({ type: 'role', text: role });
      this.addEntry({ from: 'user', text: role });
      this.enqueueTurn(async () => this.reply('Understood. I am ready.'));
    }
    this.draw();
    appendJournalEntry({ type: 'ready' });
  }

  protected draw(): void {
    const draft = this.draft.map(({ text, label }) => label ?? text).join('');
    drawFrame(
      this.renderFrame({ transcript: this.transcript, draft, working: this.runningTurns > 0, dialog: this.dialog }),
    );
  }

  /** Shows a dialog until it is answered or dismissed. The caller draws what follows, so no composer flashes up. */
  protected showDialog(dialog: Dialog): Promise<void> {
    appendJournalEntry({ type: 'screen', screen: dialog.name });
    return new Promise((close) => {
      this.dialog = { ...dialog, selected: 0, close };
      this.draw();
    });
  }

  private handleKey(key: Key): void {
    if (this.dialog) return this.handleDialogKey(this.dialog, key);

    if (key.name === 'paste') this.handlePaste(key.text);
    if (key.name === 'text') this.draft.push(...Array.from(key.text, (text) => ({ text })));
    if (key.name === 'backspace') this.draft.pop();
    if (key.name === 'escape') this.finishTurn();
    if (key.name === 'interrupt' && this.draft.length === 0) this.exit();
    if (key.name === 'interrupt' || key.name === 'clear') this.draft = [];
    if (key.name === 'enter') this.handleEnter();
    this.draw();
  }

  private handleDialogKey(dialog: NonNullable<typeof this.dialog>, key: Key): void {
    const { choices, selected } = dialog;
    const numbered = key.name === 'text' ? choices[Number(key.text) - 1] : undefined;
    const choice = key.name === 'enter' ? choices[selected] : key.name === 'escape' ? choices.at(-1) : numbered;

    if (choice) {
      appendJournalEntry({ type: 'answer', screen: dialog.name, choice });
      return /Quit|exit/.test(choice) ? this.exit(1) : this.dismiss();
    }
    if (key.name === 'text' && dialog.hint?.startsWith(`${key.text} retry`)) return this.dismiss();
    if (key.name === 'interrupt') return this.exit();
    if (key.name === 'up') dialog.selected = Math.max(0, selected - 1);
    else if (key.name === 'down') dialog.selected = Math.min(choices.length - 1, selected + 1);
    else return appendJournalEntry({ type: 'dropped', text: 'text' in key ? key.text : key.name });
    this.draw();
  }

  private handlePaste(text: string): void {
    this.pastedAt = Date.now();
    this.draft.push({ text, label: text.length > MAX_UNFOLDED_PASTE ? this.getPasteLabel(text) : undefined });
    if (behaviour.showOnPaste) this.show(behaviour.showOnPaste);
    behaviour.showOnPaste = undefined;
  }

  private handleEnter(): void {
    if (Date.now() - this.pastedAt < (behaviour.swallowEnterMs ?? 0))
      return appendJournalEntry({ type: 'dropped', text: 'enter' });

    const parts = this.draft.splice(0).map(({ text }) => text);
    const text = parts.join('').trimEnd();
    if (text) this.submit(text);
  }

  private addEntry(entry: Entry): void {
    this.transcript.push(entry);
    this.persistEntry(entry);
  }

  private async reply(text: string): Promise<void> {
    await pause(behaviour.turnMs ?? DEFAULT_TURN_MS);
    this.addEntry({ from: 'agent', text });
  }

  private enqueueTurn(work: () => Promise<void>): void {
    if (this.runningTurns === 0) this.recordTurnStart();
    this.runningTurns += 1;
    this.draw();
    void withMutex('turn', async () => {
      await Promise.try(work).catch((error: unknown) => this.say(String(error)));
      this.runningTurns -= 1;
      if (this.runningTurns === 0) this.recordTurnEnd();
      this.draw();
      appendJournalEntry({ type: 'turnEnded' });
    });
  }

  private waitForRelease(): Promise<void> {
    return new Promise((release) => (this.releaseTurn = release));
  }

  submit(input: string): void {
    if (/^[!/]/.test(input)) {
      appendJournalEntry({ type: 'command', text: input });
      return void this.runCommand(input).then(() => this.draw());
    }

    const [message = input, role] = input.split(APPENDED_ROLE_PATTERN);
    const [text = message, context] = message.split(APPENDED_CONTEXT_PATTERN);
    if (context) appendJournalEntry({ type: 'context', text: context });
    if (role) appendJournalEntry({ type: 'role', text: role });
    appendJournalEntry({ type: 'prompt', text, duringTurn: this.runningTurns > 0 });
    this.addEntry({ from: 'user', text });
    // As in the real CLIs, a prompt submitted during a held turn joins it, and one `finishTurn` ends both.
    if (this.releaseTurn) return this.draw();

    const released = behaviour.holdTurns && this.waitForRelease();
    this.enqueueTurn(async () => {
      await released;
      const { turnError, auto, answer = 'Understood.' } = behaviour;
      await this.reply(turnError?.message ?? (auto ? await this.runRole(text) : answer));
    });
  }

  private runRole(prompt: string): Promise<string> {
    return runScriptedRole(prompt, Array.isArray(behaviour.auto) ? behaviour.auto : [], async (tool, input) => {
      await pause(behaviour.turnMs ?? 0);
      // The turn goes on after these calls, so its reply would come too late to explain them.
      const explanation =
        tool === 'review' ? (input.next || input.verdict === 'approved') && input.summary : input.text;
      if (typeof explanation === 'string') this.say(explanation);
      return this.call(tool, input);
    });
  }

  async call(tool: string, input: Record<string, unknown> = {}, thread?: string): Promise<ToolResult> {
    const result = await this.callTool(tool, input, thread);
    appendJournalEntry({ type: 'tool', tool, input, ...result });
    this.transcript.push({ from: 'tool', text: `${tool}: ${result.text.split('\n')[0]}` });
    this.draw();
    return result;
  }

  say(text: string): void {
    this.transcript.push({ from: 'agent', text });
    this.draw();
  }

  show(screen: ScreenName): void {
    void this.showDialog(this.getDialog(screen)).then(() => this.draw());
  }

  dismiss(): void {
    this.dialog?.close();
    this.dialog = undefined;
  }

  startTurn(): void {
    if (this.releaseTurn) return;
    const released = this.waitForRelease();
    this.enqueueTurn(() => released);
  }

  finishTurn(): void {
    this.releaseTurn?.();
    this.releaseTurn = undefined;
  }

  behave(changes: Behaviour): void {
    Object.assign(behaviour, changes);
    this.draw();
  }

  stopReading(): void {
    process.stdin.pause();
  }

  resumeReading(): void {
    process.stdin.resume();
  }

  spawnStubborn = spawnSignalIgnoringChild;

  exit(code = 0): void {
    // Deferred, so that the control's response is sent first.
    setTimeout(() => process.exit(code));
  }
}
