import { createHash } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, delimiter } from 'node:path';
import { resolveUserPath } from '#shared/node/paths';
import type { Project, ProjectSettings } from '#protocol/project';
import { AppError } from '#protocol/errors';
import { toAgentEnvironment } from '../agents/environment.ts';
import { matchesIdentity, readIdentity, type RepositoryIdentity } from '../git/identity.ts';
import { movePath, type Move } from '../git/paths.ts';
import { findRepositoryRoot } from '../git/repository.ts';
import type { Database } from '../database/database.ts';
import { readLoginEnvironment } from './login-shell.ts';

interface ProjectRow {
  id: string;
  path: string;
  settings: string;
  removed: number;
}

const DEFAULT_PROJECT_SETTINGS: ProjectSettings = {
  check: null,
  setup: null,
  run: null,
  customPrompt: null,
  approveRounds: false,
};

/** More moves than a repository has in its life. Each former path is searched for Conversations. */
const MAX_FORMER_PATHS = 16;

/** The `settings` column. */
type StoredSettings = Partial<ProjectSettings> & { formerPaths?: string[]; identity?: RepositoryIdentity };

const parseSettings = (row: ProjectRow | undefined) => JSON.parse(row?.settings ?? '{}') as StoredSettings;

function toProject(row: ProjectRow): Project {
  const { id, path } = row;
  const { identity: _, formerPaths = [], ...settings } = parseSettings(row);
  const location = { id, name: basename(path) || path, path, formerPaths, available: existsSync(path) };
  return { ...location, machine: null, ...DEFAULT_PROJECT_SETTINGS, ...settings };
}

/** Updates the paths in PATH and the like. */
const moveEnvironment = (environment: Record<string, string>, move: Move) =>
  Object.fromEntries(
    Object.entries(environment).map(([name, value]) => [
      name,
      value
        .split(delimiter)
        .map((part) => movePath(part, move))
        .join(delimiter),
    ]),
  );

/** The Git repositories that the user works in, each known by its canonical path. */
export class ProjectService extends EventEmitter<{ change: [] }> {
  readonly #database: Database;
  /** Not persisted, because an environment can contain API keys. */
  readonly #environments = new Map<string, Promise<Record<string, string>>>();

  constructor(database: Database) {
    super();
    this.#database = database;
  }

  list(): Project[] {
    return this.#database.all<ProjectRow>('SELECT * FROM projects WHERE NOT removed ORDER BY rowid').map(toProject);
  }

  get(id: string): Project {
    const row = this.#findRow(id);
    if (!row) throw new AppError('PROJECT_NOT_FOUND');
    return toProject(row);
  }

  /** By its id or its exact path. It can be removed or unavailable. */
  find(idOrPath: string): Project | undefined {
    const row = this.#database.get<ProjectRow>('SELECT * FROM projects WHERE id = ?1 OR path = ?1', idOrPath);
    return row && toProject(row);
  }

  /** `idOrPath` is a Project id or any directory in a repository. Adds the Project to the list if it is absent. */
  async open(idOrPath: string, environment?: Record<string, string>): Promise<Project> {
    const path = this.#findRow(idOrPath)?.path ?? (await findRepositoryRoot(resolveUserPath(idOrPath)));
    const id = this.find(path)?.id ?? this.#createId(path);
    if (this.#findRow(id)?.removed !== 0) {
      this.#executeWrite(
        'INSERT INTO projects VALUES (?, ?, ?, 0) ON CONFLICT DO UPDATE SET removed = 0',
        id,
        path,
        JSON.stringify(DEFAULT_PROJECT_SETTINGS),
      );
    }
    if (environment) this.#environments.set(id, Promise.resolve(toAgentEnvironment(environment)));
    // Only a relocation reads the identity, so a missing directory or a full disk must not fail this.
    await this.#refreshIdentity(id, path).catch(() => {});
    return this.get(id);
  }

  update(id: string, changes: Partial<ProjectSettings>): Project {
    const { check, setup, run, customPrompt, approveRounds } = { ...this.get(id), ...changes };
    this.#database.transaction(() => this.#patchSettings(id, { check, setup, run, customPrompt, approveRounds }));
    this.emit('change');
    return this.get(id);
  }

  /** False if the repository at `root` is known to differ from the one that Project `id` last had at its path. */
  async isSameRepository(id: string, root: string): Promise<boolean> {
    const { identity } = parseSettings(this.#findRow(id));
    return !identity || matchesIdentity(root, identity);
  }

  /**
   * Project `id` keeps its id. A Project that was added at `path` meanwhile is merged into it, and supplies the settings
   * that it lacks. `moveTasks` runs in the same transaction.
   */
  setPath(id: string, path: string, moveTasks: (mergedId?: string) => void): void {
    const [project, merged] = [this.get(id), this.find(path)];
    const formerPaths = new Set([project.path, ...project.formerPaths, ...(merged?.formerPaths ?? [])]);
    formerPaths.delete(path);

    this.#database.transaction(() => {
      moveTasks(merged?.id);
      this.#database.run('DELETE FROM projects WHERE path = ?', path);
      this.#database.run('UPDATE projects SET path = ?, removed = 0 WHERE id = ?', path, id);
      this.#patchSettings(id, {
        formerPaths: [...formerPaths].slice(0, MAX_FORMER_PATHS),
        ...(merged && {
          check: project.check ?? merged.check,
          setup: project.setup ?? merged.setup,
          run: project.run ?? merged.run,
          customPrompt: project.customPrompt ?? merged.customPrompt,
          approveRounds: project.approveRounds || merged.approveRounds,
        }),
      });
    });

    const environment = (merged && this.#environments.get(merged.id)) ?? this.#environments.get(id);
    if (environment)
      void this.#cacheEnvironment(
        id,
        environment.then((env) => moveEnvironment(env, { from: project.path, to: path })),
      );
    if (merged) this.#environments.delete(merged.id);
    this.emit('change');
  }

  /** A soft delete: the Project's Tasks and settings are restored when it is added again. */
  remove(id: string): void {
    this.#executeWrite('UPDATE projects SET removed = 1 WHERE id = ?', this.get(id).id);
    this.#environments.delete(id);
  }

  /**
   * The environment that a `tandem` command last supplied for Project `id`, else that of a login shell in its directory.
   * Never the server's, which may have been captured in another Project. Without `id`, a new login shell's.
   */
  async getEnvironment(id?: string): Promise<Record<string, string>> {
    if (id === undefined) return toAgentEnvironment(await readLoginEnvironment());
    const cached = this.#environments.get(id);
    if (cached) return cached;

    const { path, available } = this.get(id);
    if (!available) return this.getEnvironment();
    return this.#cacheEnvironment(id, readLoginEnvironment(path).then(toAgentEnvironment));
  }

  #cacheEnvironment(id: string, pending: Promise<Record<string, string>>): Promise<Record<string, string>> {
    this.#environments.set(id, pending);
    pending.catch(() => this.#environments.get(id) === pending && this.#environments.delete(id));
    return pending;
  }

  /** A hash of `path`, unless a Project that has moved away from it has that id. */
  #createId(path: string): string {
    for (let seed = path; ; seed += '\0') {
      const id = createHash('sha256').update(seed).digest('hex').slice(0, 12);
      if (!this.#findRow(id)) return id;
    }
  }

  async #refreshIdentity(id: string, path: string): Promise<void> {
    const { identity: known } = parseSettings(this.#findRow(id));
    const identity = await readIdentity(path, known);
    if (identity !== known) this.#patchSettings(id, { identity });
  }

  #patchSettings(id: string, changes: StoredSettings): void {
    const settings = { ...parseSettings(this.#findRow(id)), ...changes };
    this.#database.run('UPDATE projects SET settings = ? WHERE id = ?', JSON.stringify(settings), id);
  }

  #findRow(id: string): ProjectRow | undefined {
    return this.#database.get<ProjectRow>('SELECT * FROM projects WHERE id = ?', id);
  }

  #executeWrite(sql: string, ...values: string[]): void {
    this.#database.transaction(() => this.#database.run(sql, ...values));
    this.emit('change');
  }
}
