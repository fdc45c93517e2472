import { describe, it, vi } from 'vitest';
import { createTestTandem } from '../support/running.ts';
import { loadStoredPaths } from './paths.ts';
import { startServer } from './conformance/fixture.ts';
import { runConformanceTest } from './conformance/run-test.ts';

/** A path launches up to a dozen processes, and shares the machine with the other paths. */
vi.setConfig({ testTimeout: 600_000, maxConcurrency: 2 });

describe.concurrent('the real server, Session Host and scripted agents agree with the model after every command', () => {
  it.for(loadStoredPaths().filter(({ scenario }) => scenario.isConformance))(
    '$name',
    async (path, { onTestFinished }) => {
      await runConformanceTest(await startServer(createTestTandem({}, onTestFinished)), path);
    },
  );
});
