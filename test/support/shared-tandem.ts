import { afterAll, afterEach, beforeAll } from 'vitest';
import { createTandem } from './tandem.ts';

/** One running Tandem for all the tests of a file. After each, its Tasks are closed and its settings are reset. */
export function createSharedTandem({ settings = {}, env = {} } = {}) {
  const tandem = createTandem({ settings, env });

  beforeAll(() => tandem.start().then(() => undefined));
  afterEach(async () => {
    const { projects } = await tandem.api('projectList', {});
    await Promise.all(projects.map(({ id }) => tandem.api('projectCloseAll', { id })));
    for (const target of ['all', 'planner', 'executor']) tandem.scripted.setBehaviour(target, {});
    tandem.configure(settings);
  });
  afterAll(() => tandem.dispose());
  return tandem;
}
