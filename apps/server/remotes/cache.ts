/** The last known Projects and Tasks of one machine. They are stored, so that they stay listed across a restart. */
import { readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { Project } from '#protocol/project';
import { Task } from '#protocol/task';
import { ensurePrivateDirectory } from '#shared/node/paths';

export const MAX_CACHED_TASKS = 2000;
const MAX_CACHED_LENGTH = 32 * 1024 * 1024;
const SAVE_DELAY_MS = 2000;

/** While nothing else changes. It is the error of the last contact after this server is killed. */
const CONTACT_SAVE_INTERVAL_MS = 60_000;

const CacheFile = z.object({
  lastContactAt: z.number().nullable(),
  projects: z.array(Project.nullable().catch(null)),
  tasks: z.array(Task.nullable().catch(null)),
});

export const isOpenTask = ({ state }: Task): boolean => state !== 'CLOSED' && state !== 'ARCHIVED';

export class MachineCache {
  lastContactAt: number | null = null;
  projects: Project[] = [];
  readonly #path: string;
  readonly #onError: (error: unknown) => void;
  /** `length` is that of the Task's JSON. */
  readonly #entries = new Map<string, { task: Task; length: number }>();
  #totalLength = 0;
  #savedAt = 0;
  #saveTimer: NodeJS.Timeout | undefined;

  constructor(path: string, onError: (error: unknown) => void) {
    this.#path = path;
    this.#onError = onError;
  }

  /** A file or an entry that can't be read is skipped, since the next connection replaces it. */
  load(): void {
    try {
      const { lastContactAt, projects, tasks } = CacheFile.parse(JSON.parse(readFileSync(this.#path, 'utf8')));
      this.lastContactAt = lastContactAt;
      this.projects = projects.filter((project) => project !== null);
      for (const task of tasks) if (task) this.setTask(task);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') this.#onError(error);
    }
  }

  getTask = (id: string): Task | undefined => this.#entries.get(id)?.task;

  listTasks = (): Task[] => [...this.#entries.values()].map(({ task }) => task);

  /** Evicts closed Tasks to stay within the limits. Returns false, and does not keep `task`, if that is not enough. */
  setTask(task: Task): boolean {
    this.deleteTask(task.id);
    const { length } = JSON.stringify(task);
    const hasCapacity = () => this.#entries.size < MAX_CACHED_TASKS && this.#totalLength + length <= MAX_CACHED_LENGTH;
    for (const { task: other } of this.#entries.values()) {
      if (hasCapacity()) break;
      if (!isOpenTask(other)) this.deleteTask(other.id);
    }
    if (!hasCapacity()) return false;
    this.#entries.set(task.id, { task, length });
    this.#totalLength += length;
    return true;
  }

  deleteTask(id: string): void {
    this.#totalLength -= this.#entries.get(id)?.length ?? 0;
    this.#entries.delete(id);
  }

  recordContact(): void {
    this.lastContactAt = Date.now();
    if (this.lastContactAt - this.#savedAt > CONTACT_SAVE_INTERVAL_MS) this.scheduleSave();
  }

  scheduleSave(): void {
    this.#saveTimer ??= setTimeout(() => this.save(), SAVE_DELAY_MS).unref();
  }

  save(): void {
    clearTimeout(this.#saveTimer);
    this.#saveTimer = undefined;
    this.#savedAt = Date.now();
    const { lastContactAt, projects } = this;
    try {
      ensurePrivateDirectory(dirname(this.#path));
      const text = JSON.stringify({ lastContactAt, projects, tasks: this.listTasks() });
      writeFileAtomic.sync(this.#path, text, { mode: 0o600, fsync: false });
    } catch (error) {
      this.#onError(error);
    }
  }

  remove(): void {
    clearTimeout(this.#saveTimer);
    rmSync(this.#path, { force: true });
  }
}
