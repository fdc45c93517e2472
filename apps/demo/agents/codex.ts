/** A fake Codex with the same command line, screens, rollout files, logs and MCP calls, and no model. */
import { mkdirSync, renameSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { ScriptedAgent, type Dialog, type View } from './agent.ts';
import { firstPrompt, resume } from './codex-arguments.ts';
import { callMcpTool, exportLog } from './codex-connections.ts';
import { renderCodexFrame, dialogs } from './codex-screen.ts';
import { RolloutStore, generateThreadId, type Thread } from './codex-rollouts.ts';
import type { Entry, Frame } from './drawing.ts';
import { behaviour, appendJournalEntry } from './launch.ts';
import { initializeProcess, exitWithError } from './process.ts';
import type { CodexControls, ToolResult } from './script.ts';

const codexHome = process.env.CODEX_HOME || join(homedir(), '.codex');
const rollouts = new RolloutStore(codexHome);
const cwd = process.cwd();

class ScriptedCodex extends ScriptedAgent implements CodexControls {
  /** The thread that the terminal shows. Its file exists from its first prompt on. */
  private thread?: Thread & { file?: string };
  /** Like Codex, it keeps every thread that it has opened locked until it exits. */
  private readonly locks = new Map<string, unknown>();
  private readonly subagents = new Set<string>();
  /** The rollout file in which the running turn started. */
  private turnFile?: string;

  protected renderFrame(view: View): Frame {
    return renderCodexFrame(view, this.thread);
  }

  protected getDialog(name: keyof typeof dialogs): Dialog {
    return { name, ...dialogs[name] };
  }

  protected getPasteLabel(text: string): string {
    return `[Pasted Content ${text.length} chars]`;
  }

  protected callTool(tool: string, input: Record<string, unknown>, id = this.conversation()): Promise<ToolResult> {
    return callMcpTool(tool, input, { id, source: this.subagents.has(id) ? 'subagent' : 'user' });
  }

  protected override async open(): Promise<void> {
    const announced = resume ? await this.loadThread(resume) : this.switchTo({ id: generateThreadId(), cwd }, []);
    void exportLog('conversation_starts', announced);
  }

  protected override async runCommand(text: string): Promise<void> {
    if (text === '/new') await this.newConversation();
    else if (text === '/fork') await this.fork();
    else if (text === '/side') await this.sideChat();
    else if (text === '/model') this.show('picker');
    else await super.runCommand(text);
  }

  protected override persistEntry(entry: Entry): void {
    if (!this.thread) return;
    if (!this.thread.file) {
      this.thread.file = this.createRollout(this.thread, []);
      // The hidden thread that generates the Conversation's title is logged, but has no rollout file.
      void exportLog('conversation_starts', generateThreadId());
    }
    if (this.thread.file) rollouts.append(this.thread.file, entry);
    if (entry.from === 'user') void exportLog('user_prompt', this.thread.id);
  }

  protected override recordTurnStart(): void {
    this.turnFile = behaviour.records ? undefined : this.thread?.file;
    if (this.turnFile) rollouts.appendEvent(this.turnFile, { type: 'task_started' });
  }

  protected override recordTurnEnd(): void {
    const lastEntry = this.transcript.at(-1);
    const lastMessage = lastEntry?.from === 'agent' ? lastEntry.text : undefined;
    if (this.turnFile) rollouts.appendTurnEnd(this.turnFile, lastMessage, behaviour.turnError);
  }

  private createRollout(thread: Thread, history: Entry[]): string | undefined {
    if (behaviour.records === 'none') return undefined;
    const file = rollouts.create(thread, behaviour.records === 'unknown' ? 'format_of_the_future' : undefined);
    for (const entry of history) rollouts.append(file, entry);
    return file;
  }

  private acquireThreadLock(id: string): boolean {
    this.locks.set(id, this.locks.get(id) ?? rollouts.lock(id));
    return this.locks.get(id) !== undefined;
  }

  private switchTo(thread: Thread & { file?: string }, history: Entry[]): string {
    this.acquireThreadLock(thread.id);
    this.thread = thread;
    this.transcript = history;
    const prompts = history.filter(({ from }) => from === 'user').map(({ text }) => text);
    if (thread.kind === undefined) appendJournalEntry({ type: 'conversation', id: thread.id, history: prompts });
    return thread.id;
  }

  private async loadThread(id: string): Promise<string> {
    const archived = rollouts.findLatest(id, 'archived_sessions');
    if (archived) {
      await this.showDialog(this.getDialog('archived'));
      mkdirSync(join(codexHome, 'sessions'), { recursive: true });
      renameSync(archived, join(codexHome, 'sessions', basename(archived)));
    }

    const file = rollouts.findLatest(id) ?? exitWithError(`ERROR: No saved session found with ID ${id}`, 1);
    this.thread = { id, cwd, file };
    while (!this.acquireThreadLock(id)) await this.showDialog(this.getDialog('locked'));
    return this.switchTo(this.thread, rollouts.readHistory(file));
  }

  private async announceThread(id: string): Promise<string> {
    this.draw();
    await exportLog('conversation_starts', id);
    return id;
  }

  /** Switches to a thread whose rollout file is created immediately. */
  private branchThread(thread: Thread, history: Entry[]): Promise<string> {
    return this.announceThread(this.switchTo({ ...thread, file: this.createRollout(thread, history) }, history));
  }

  conversation(): string {
    if (!this.thread) throw new Error('No conversation is open yet.');
    return this.thread.id;
  }

  newConversation(): Promise<string> {
    return this.announceThread(this.switchTo({ id: generateThreadId(), cwd }, []));
  }

  fork(): Promise<string> {
    return this.branchThread({ id: generateThreadId(), cwd, forkedFrom: this.conversation() }, this.transcript);
  }

  async resume(id: string): Promise<string> {
    return this.announceThread(await this.loadThread(id));
  }

  sideChat(): Promise<string> {
    return this.branchThread({ id: generateThreadId(), cwd, kind: 'sideChat' }, []);
  }

  rewind(): Promise<string> {
    return this.branchThread({ id: this.conversation(), cwd }, this.transcript);
  }

  subagent(): Promise<string> {
    const id = generateThreadId();
    this.subagents.add(id);
    this.createRollout({ id, cwd, kind: 'subagent', parent: this.conversation() }, []);
    return this.announceThread(id);
  }
}

initializeProcess(resume);
await new ScriptedCodex().start(firstPrompt);
