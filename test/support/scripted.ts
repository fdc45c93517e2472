import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as pause } from 'node:timers/promises';
import { getBuiltFilePath } from '../../apps/server/installation.ts';
import { RolloutStore, generateThreadId, type Thread } from '../../apps/demo/agents/codex-rollouts.ts';
import {
  SCRIPT_VARIABLE,
  type Behaviour,
  type CodexControls,
  type Controls,
  type JournalEntry,
} from '../../apps/demo/agents/script.ts';

const LAUNCH_TIMEOUT_MS = 30_000;

type Remote<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

type Entry<Type> = Extract<JournalEntry, { type: Type }>;
type Filter = Partial<Pick<JournalEntry, 'task' | 'slot' | 'generation' | 'session' | 'pid'>>;

/** The scripted agents of one test, with their files in `directory`. apps/demo/agents/script.ts says what they can do. */
export function createScriptedAgents(directory: string) {
  const scriptFile = join(directory, 'script.json');
  const journalFile = join(directory, 'journal.jsonl');
  const codexHome = join(directory, 'codex');
  const records = new RolloutStore(codexHome);
  const behaviours: Record<string, Behaviour> = {};
  const env = { [SCRIPT_VARIABLE]: scriptFile, CODEX_HOME: codexHome };

  function saveScript() {
    // Written atomically, because a starting agent may be reading the file.
    writeFileSync(`${scriptFile}.new`, JSON.stringify({ behaviours, journal: journalFile, sockets: directory }));
    renameSync(`${scriptFile}.new`, scriptFile);
  }

  function readJournal(filter: Filter = {}): JournalEntry[] {
    const lines = readFileSync(journalFile, 'utf8').split('\n').slice(0, -1);
    const expected = Object.entries(filter).filter(([, value]) => value !== undefined);
    return lines
      .map((line) => JSON.parse(line))
      .filter((entry) => expected.every(([key, value]) => entry[key] === value));
  }

  const listEntries = <Type extends JournalEntry['type']>(type: Type, filter?: Filter) =>
    readJournal(filter).filter((entry): entry is Entry<Type> => entry.type === type);

  /** Connects to the latest agent that matches `filter`, retrying for `LAUNCH_TIMEOUT_MS`. */
  async function connectToAgent(filter: Filter) {
    for (const deadline = Date.now() + LAUNCH_TIMEOUT_MS; Date.now() < deadline; await pause(25)) {
      const socket = connect(join(directory, `${listEntries('launch', filter).at(-1)?.pid}.sock`));
      const connected = await new Promise((resolve) => {
        socket.once('connect', () => resolve(true)).once('error', () => resolve(false));
      });
      if (connected) return socket;
    }
    throw new Error(`No scripted agent is running for ${JSON.stringify(filter)}.`);
  }

  async function sendCommand(filter: Filter, name: string, args: unknown[]) {
    const socket = await connectToAgent(filter);
    socket.end(JSON.stringify([name, ...args.slice(0, args.findLastIndex((value) => value !== undefined) + 1)]));
    const { result, error } = (await json(socket)) as { result?: unknown; error?: string };
    if (error) throw new Error(error);
    return result;
  }

  const createAgentConfig = (name: string, ...args: string[]) => ({
    command: process.execPath,
    args: [getBuiltFilePath(`scripted-${name}.js`), ...args],
    env,
  });

  mkdirSync(codexHome, { recursive: true });
  writeFileSync(journalFile, '');
  saveScript();

  return {
    codexHome,

    /** The entries for `agents` in config.json. `plain` is for the generic adapter. */
    agents: {
      codex: createAgentConfig('codex'),
      antigravity: { ...createAgentConfig('agy'), enterDelay: 400 },
      plain: {
        ...createAgentConfig('agy', '--plain'),
        adapter: 'generic',
        screens: { prompt: '^agent> ', working: '^thinking\\.\\.\\.', dialog: '\\[y/n\\]$' },
        enterDelay: 0,
      },
    },

    /** Replaces the behaviour of later launches: of `all`, of a slot (`executor`), or of a generation (`executor#2`). */
    setBehaviour(target: string, behaviour: Behaviour) {
      behaviours[target] = behaviour;
      saveScript();
    },

    journal: readJournal,
    listEntries,

    /** The texts that were typed and submitted, in order. */
    listPrompts: (filter?: Filter) => listEntries('prompt', filter).map((entry) => entry.text),

    /** Returns an RPC proxy for a running agent. Without `generation`, each command goes to the slot's latest launch. */
    getAgent(task: string, slot: string, generation?: number) {
      const remote =
        (name: string) =>
        (...args: unknown[]) =>
          sendCommand({ task, slot, generation }, name, args);
      const controls = new Proxy({}, { get: (_, name: string) => (name === 'then' ? undefined : remote(name)) });
      return controls as Remote<Controls & CodexControls>;
    },

    /** Writes the rollout file of a Conversation created outside Tandem, and returns its id. */
    createConversation(thread: Omit<Thread, 'id'> & { id?: string }) {
      const id = thread.id ?? generateThreadId();
      records.create({ ...thread, id });
      return id;
    },

    /** The Conversation's newest rollout file. */
    findRolloutFile: (id: string) => records.findLatest(id)!,

    /** Does what `codex archive` does. */
    archiveConversation(id: string) {
      mkdirSync(join(codexHome, 'archived_sessions'), { recursive: true });
      for (let file = records.findLatest(id); file; file = records.findLatest(id)) {
        renameSync(file, join(codexHome, 'archived_sessions', basename(file)));
      }
    },

    /** Locks the Conversation, as another program would, until `release()`. */
    holdConversation(id: string) {
      const lock = records.lock(id);
      if (!lock) throw new Error(`Cannot lock Conversation ${id}: an agent holds its lock.`);
      return lock;
    },
  };
}

export type ScriptedAgents = ReturnType<typeof createScriptedAgents>;
