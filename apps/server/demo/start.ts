import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ensurePrivateDirectory } from '#shared/node/paths';
import type { Language } from '#machines/vocabulary';
import { DEMO_EXECUTOR, DEMO_PLANNER } from '#protocol/demo';
import { createScenario, sampleFiles } from '../../demo/scenario.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { GIT_NULL_DEVICE, runGit } from '../git/run.ts';
import type { ProjectService } from '../projects/service.ts';
import type { CreationService } from '../tasks/creation.ts';
import { getDemoDirectory, getScriptPath } from './agents.ts';

/** The scripted Codex has no sandbox, and a login shell may have no `node` on its PATH. */
const SAMPLE_CHECK = { command: `"${process.execPath}" --test`, sandboxed: false, timeoutSeconds: 60 };

export interface DemoDependencies {
  dataDirectory: string;
  projects: ProjectService;
  creation: CreationService;
}

/** Creates a new repository for each demo, so that the user's changes to an earlier one are not overwritten. */
async function createSampleRepository(dataDirectory: string): Promise<string> {
  let path = join(getDemoDirectory(dataDirectory), 'slug-demo');
  for (let number = 2; existsSync(path); number++) path = join(getDemoDirectory(dataDirectory), `slug-demo-${number}`);
  ensurePrivateDirectory(path);
  for (const [name, content] of Object.entries(sampleFiles)) writeFileSync(join(path, name), content);

  // The user's Git config is ignored: it could enable commit signing or lack `user.name`.
  const options = {
    env: { GIT_CONFIG_GLOBAL: GIT_NULL_DEVICE, GIT_CONFIG_NOSYSTEM: '1' },
    config: { 'user.name': 'Tandem demo', 'user.email': 'demo@tandem.invalid', 'init.defaultBranch': 'main' },
  };
  for (const args of [['init'], ['add', '--all'], ['commit', '--message=Add slug']]) await runGit(path, args, options);
  return path;
}

/** An ordinary Task in a sample repository. Only its agents are scripted. */
export async function startDemo(
  { dataDirectory, projects, creation }: DemoDependencies,
  language: Language,
): Promise<StoredTask> {
  const { title, request, script } = createScenario(language);
  const project = await createSampleRepository(dataDirectory);
  projects.update((await projects.open(project)).id, { check: SAMPLE_CHECK });
  await writeFileAtomic(getScriptPath(dataDirectory), JSON.stringify(script));
  return creation.create({
    project,
    title,
    prompt: request,
    planner: DEMO_PLANNER,
    executor: DEMO_EXECUTOR,
    worktree: false,
  });
}
