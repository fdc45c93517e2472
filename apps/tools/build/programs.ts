import { cp, rm } from 'node:fs/promises';
import { build, type Plugin } from 'esbuild';

/** Each program's name in `dist`, and its source. */
const programs = {
  tandem: 'apps/cli/main.ts',
  'workspace-message': 'apps/helper/main.ts',
  host: 'apps/host/main.ts',
  'host-worker': 'apps/host/worker.ts',
  'sandbox-command': 'apps/sandbox/main.ts',
  installer: 'apps/installer/main.ts',
  'scripted-codex': 'apps/demo/agents/codex.ts',
  'scripted-agy': 'apps/demo/agents/agy.ts',
};

/** Bundled CommonJS libraries use `require` and `__filename`, which an ES module lacks. */
const banner = `import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);`;

/**
 * Importing a Node built-in module evaluates all of its getters, and those of `node:http` load a whole HTTP client,
 * which doubles a command's startup time. With `getBuiltinModule`, only the exports in use are loaded.
 */
const lazyBuiltins: Plugin = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: 'builtin' }));
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('${path}');`,
    }));
  },
};

/** The sandbox library finds a program by running `which` with a 1 s timeout, which fails on a busy or minimal system. */
const inProcessWhich: Plugin = {
  name: 'in-process-which',
  setup(build) {
    build.onLoad({ filter: /sandbox-runtime.dist.utils.which\.js$/ }, () => ({
      contents: `import which from 'which'; export const whichSync = (name) => which.sync(name, { nothrow: true });`,
    }));
  },
};

/** The sandbox library's executables for Linux, with their licence. The bundle holds only its JavaScript. */
async function copySeccompFilters(): Promise<void> {
  const library = 'node_modules/@anthropic-ai/sandbox-runtime';
  await cp(`${library}/LICENSE`, 'dist/seccomp/LICENSE');
  for (const architecture of ['x64', 'arm64'])
    await cp(`${library}/vendor/seccomp/${architecture}`, `dist/seccomp/${architecture}`, { recursive: true });
}

/** One build per program, so that a short command never loads a chunk shaped by what the server needs. */
export async function buildPrograms(): Promise<void> {
  await rm('dist/chunks', { recursive: true, force: true });
  await copySeccompFilters();
  await Promise.all(
    Object.entries(programs).map(([name, source]) =>
      build({
        entryPoints: { [name]: source },
        outdir: 'dist',
        chunkNames: `chunks/${name}-[hash]`,
        bundle: true,
        splitting: true,
        format: 'esm',
        platform: 'node',
        target: 'node26',
        // A third less to parse at each start. Names stay, so that a stack trace in a log can be read.
        minifyWhitespace: true,
        lineLimit: 200,
        external: ['node-pty'],
        plugins: [lazyBuiltins, inProcessWhich],
        banner: { js: banner },
        define: { __filename: 'import.meta.filename' },
        logLevel: 'warning',
      }),
    ),
  );
}
