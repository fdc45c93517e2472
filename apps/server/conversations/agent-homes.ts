import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import type { ConversationAdapter } from '../agents/conversation-adapter.ts';

/** Most users have one home per agent. The limit allows for one per Project. */
const MAX_HOME_COUNT = 200;

interface Dependencies {
  dataDirectory: string;
  adapterName: string;
  conversations: ConversationAdapter;
  /** The homes in the profiles of this adapter's Sessions. Used if the file is missing or invalid. */
  listSessionHomes: () => string[];
}

/**
 * The home directories that one adapter's planners were launched with, most recent first. A Project's environment is
 * lost with the server, and its next one may name another directory than the one that holds a Task's Conversation.
 */
export class AgentHomes {
  readonly #file: string;
  readonly #conversations: ConversationAdapter;
  #homes: string[];
  #savedText: string | undefined;

  constructor({ dataDirectory, adapterName, conversations, listSessionHomes }: Dependencies) {
    this.#file = join(dataDirectory, `${adapterName}-homes.json`);
    this.#conversations = conversations;
    try {
      this.#savedText = readFileSync(this.#file, 'utf8');
      this.#homes = z.array(z.string()).parse(JSON.parse(this.#savedText));
    } catch {
      this.#homes = listSessionHomes();
      if (this.#homes.length > 0) this.#save();
    }
  }

  /** Stores and returns the home of a planner that is launched with `env` and `cwd`. */
  recordLaunch(env: Record<string, string>, cwd: string): string {
    const home = this.#conversations.getHome(env, cwd);
    this.#homes.unshift(home);
    this.#save();
    return home;
  }

  /** The variable that selects a home with a primary record of Conversation `id`, if the home of `env` has no record. */
  async findOverride(env: Record<string, string>, id: string, cwd: string): Promise<Record<string, string>> {
    const conversations = this.#conversations;
    const checkHome = (home: string) => conversations.checkRecord({ home, id, cwd });
    if ((await checkHome(conversations.getHome(env, cwd))) !== 'missing') return {};

    // A Task that was stored by format 1 can have run with the server's environment.
    const serverHome = process.env[conversations.homeVariable] ? [conversations.getHome(process.env, cwd)] : [];
    for (const home of [...this.#homes, ...serverHome]) {
      if (['valid', 'wrongProject'].includes(await checkHome(home))) return { [conversations.homeVariable]: home };
    }
    return {};
  }

  #save(): void {
    this.#homes = [...new Set(this.#homes)].slice(0, MAX_HOME_COUNT);
    const text = JSON.stringify(this.#homes);
    if (text === this.#savedText) return;
    try {
      writeFileAtomic.sync(this.#file, text, { mode: 0o600 });
      this.#savedText = text;
    } catch {
      // A full disk must not stop the server. The list stays in memory, and the next launch writes it.
    }
  }
}
