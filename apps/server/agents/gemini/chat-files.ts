/**
 * Finds one process's chat files among those of every Gemini CLI in the directory. `--session-id` can't be used: Gemini
 * CLI restarts with the same arguments after its trust dialog, and then exits because the id exists.
 */
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readRecords } from '../jsonl-tail.ts';
import { parsePrompt } from './chat-records.ts';

/** `logs.json` has every prompt that was ever submitted in the directory, and can only be parsed whole. */
const MAX_INDEX_BYTES = 64 * 1024 * 1024;

/** The longest delay between `/clear` and its new chat. The user's `SessionEnd` hooks run in between. */
const MAX_CLEAR_DELAY_MS = 60_000;

const IsoTime = z.string().transform(Date.parse).pipe(z.number());
const ChatHeader = z.object({ sessionId: z.string().regex(/^[\w-]{1,100}$/), startTime: IsoTime });
const ProjectIndex = z.object({ projects: z.record(z.string(), z.string()) });
const PromptLog = z.array(z.object({ sessionId: z.string(), message: z.string(), timestamp: IsoTime }));

export const Chat = ChatHeader.extend({ path: z.string(), startTime: z.number(), isAfterClear: z.boolean() });
export type Chat = z.infer<typeof Chat>;

async function readJsonFile<Schema extends z.ZodType>(path: string, schema: Schema) {
  try {
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > MAX_INDEX_BYTES) return undefined;
    return schema.parse(JSON.parse(await readFile(path, 'utf8')));
  } catch {
    return undefined;
  }
}

const listNames = (directory: string) => readdir(directory).catch((): string[] => []);

/** The chats of the subagents that `chat` has started. */
export async function listSubagentPaths({ path, sessionId }: Chat): Promise<string[]> {
  const directory = join(path, '..', sessionId);
  return (await listNames(directory)).filter((name) => name.endsWith('.jsonl')).map((name) => join(directory, name));
}

interface Options {
  /** The `.gemini` directory. */
  geminiDirectory: string;
  cwd: string;
  launchedAt: number;
  /** Text that only this process's first prompt contains. */
  marker: string;
}

export class ChatFinder {
  readonly #options: Options;
  #projectDirectory: string | undefined;
  /** The chats of other processes, which need no further read. */
  readonly #foreignPaths = new Set<string>();
  /** The chats for which `logs.json` has been read. It is written before the chat. */
  readonly #clearCheckedPaths = new Set<string>();

  constructor(options: Options) {
    this.#options = options;
  }

  /** Returns this process's chats that started after `knownChats`, oldest first. */
  async findNewChats(knownChats: Chat[]): Promise<Chat[]> {
    const chats = [...knownChats];
    for (const { prompt, ...candidate } of await this.#readCandidates(knownChats)) {
      const previousStartTime = chats.at(-1)?.startTime ?? this.#options.launchedAt;
      if (candidate.startTime < previousStartTime) this.#foreignPaths.add(candidate.path);
      else if (prompt?.includes(this.#options.marker)) chats.push({ ...candidate, isAfterClear: false });
      else if (await this.#followsOwnClear(candidate, chats)) chats.push({ ...candidate, isAfterClear: true });
      else if (prompt !== undefined && this.#clearCheckedPaths.has(candidate.path))
        this.#foreignPaths.add(candidate.path);
    }
    return chats.slice(knownChats.length);
  }

  async #findProjectDirectory(): Promise<string | undefined> {
    const { geminiDirectory, cwd } = this.#options;
    const { projects = {} } = (await readJsonFile(join(geminiDirectory, 'projects.json'), ProjectIndex)) ?? {};
    // The keys are lower case on Windows.
    const slug = projects[cwd] ?? projects[cwd.toLowerCase()];
    return slug && join(geminiDirectory, 'tmp', slug);
  }

  /** The unattributed chats since the launch, oldest first, each with its first prompt if it has one yet. */
  async #readCandidates(knownChats: Chat[]) {
    this.#projectDirectory ??= await this.#findProjectDirectory();
    if (!this.#projectDirectory) return [];
    const directory = join(this.#projectDirectory, 'chats');
    const firstName = `session-${new Date(this.#options.launchedAt).toISOString().slice(0, 16).replace(':', '-')}`;

    const candidates = [];
    for (const name of await listNames(directory)) {
      const path = join(directory, name);
      if (name < firstName || !/^session-.*\.jsonl$/.test(name)) continue;
      if (this.#foreignPaths.has(path) || knownChats.some((chat) => chat.path === path)) continue;
      const { records = [] } = (await readRecords({ path, offset: 0 }).catch(() => undefined)) ?? {};
      const header = ChatHeader.safeParse(records[0]).data;
      if (header)
        candidates.push({ ...header, path, prompt: records.map(parsePrompt).find((text) => text !== undefined) });
    }
    return candidates.sort((left, right) => left.startTime - right.startTime);
  }

  /** `logs.json` lists each command under the id of the first chat of its process. */
  async #followsOwnClear({ path, startTime }: Pick<Chat, 'path' | 'startTime'>, ownChats: Chat[]): Promise<boolean> {
    if (this.#clearCheckedPaths.has(path)) return false;
    const previousChat = ownChats.at(-1);
    const entries = previousChat ? await readJsonFile(join(path, '../../logs.json'), PromptLog) : [];
    if (!entries) return false;

    const earliestTime = Math.max(previousChat?.startTime ?? 0, startTime - MAX_CLEAR_DELAY_MS);
    const command = entries.findLast(
      ({ message, timestamp }) =>
        timestamp > earliestTime && timestamp <= startTime && /^\/(clear|new)(\s|$)/.test(message),
    );
    const isOwn = ownChats.some(({ sessionId }) => sessionId === command?.sessionId);
    if (!isOwn) this.#clearCheckedPaths.add(path);
    return isOwn;
  }
}
