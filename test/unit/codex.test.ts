import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse } from 'smol-toml';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { parseThreadPrefix } from '../../apps/server/agents/codex/screens.ts';
import { codex } from '../../apps/server/agents/codex/adapter.ts';
import { classifyScreen } from '../../apps/server/agents/classify-screen.ts';
import { createTempDirectory, writeFiles } from '../support/temp-directory.ts';

const id = '01a2d6e2-bcea-79a1-a3c3-8c3751234567';
const logEndpoint = 'http://127.0.0.1:1/secret/v1/logs';

describe('a launch of Codex', () => {
  let tempDirectory;
  beforeEach(() => void (tempDirectory = createTempDirectory()));
  afterEach(() => tempDirectory.remove());

  async function buildLaunch(request) {
    const helper = { command: '/bin/node', args: ['/helper.js'], variables: ['TANDEM_SECRET'] };
    const place = {
      cwd: tempDirectory.path,
      scratch: tempDirectory.path,
      env: { CODEX_HOME: tempDirectory.path },
    };
    const { args } = await codex.launch({ command: process.execPath, args: [], helper, ...place, ...request });
    const overrides = args.filter((_, index) => args[index - 1] === '-c');
    return { args, settings: () => parse(overrides.join('\n')) as Record<string, never> };
  }

  test("keeps the user's arguments first, and gives the role as a prompt that can't be taken for an option", async () => {
    const { args } = await buildLaunch({ args: ['/codex.js', '-m', 'some-model'], role: '--last' });
    expect(args.slice(0, 4)).toEqual(['/codex.js', '-m', 'some-model', '--no-daemon']);
    expect(args.slice(-2)).toEqual(['--', '--last']);
  });

  test('resumes with the same options, all of them before the subcommand, and with no prompt', async () => {
    const fresh = await buildLaunch({ args: ['-c', 'model="a"'], role: 'A role', logEndpoint });
    const resumed = await buildLaunch({ args: ['-c', 'model="a"'], resume: id, logEndpoint });
    expect(resumed.args).toEqual([...fresh.args.slice(0, -2), 'resume', id]);
  });

  test('passes --no-daemon once when the user passes it too', async () => {
    const { args } = await buildLaunch({ args: ['--no-daemon'] });
    expect(args.filter((argument) => argument === '--no-daemon')).toHaveLength(1);
  });

  test.each([
    ['always passes it', 'exec codex --no-daemon \\\n  -m a "$@"', false],
    ['only mentions it', '# codex --no-daemon "$@"\nexec codex "$@"', true],
    ['passes it only sometimes', '[ -n "$A" ] && exec codex --no-daemon "$@"\nexec codex "$@"', true],
  ])('with a wrapper script that %s, adds --no-daemon only where it could be missing', async (_, script, added) => {
    writeFiles(tempDirectory.path, { wrapper: `#!/bin/sh\n${script}\n` });
    const { args } = await buildLaunch({ command: join(tempDirectory.path, 'wrapper') });
    expect(args.includes('--no-daemon')).toBe(added);
  });

  test('sets only our own MCP server, the title and the log exporter, with prompts and responses off', async () => {
    const { mcp_servers, ...rest } = (await buildLaunch({ logEndpoint })).settings();
    expect(Object.keys(mcp_servers)).toEqual(['tandem']);
    expect(rest).toEqual({
      tui: { terminal_title: ['thread-id', 'run-state'] },
      otel: {
        exporter: { 'otlp-http': { endpoint: logEndpoint, protocol: 'json' } },
        log_user_prompt: false,
        log_agent_responses: false,
        tool_result: { max_bytes: 0 },
      },
    });
  });

  test('quotes any path so that it stays one TOML value', async () => {
    const path = fc.string({
      unit: fc.oneof(fc.constantFrom('"', '\\', '\n', '\x7f', "$'"), fc.string({ unit: 'grapheme' })),
    });
    await fc.assert(
      fc.property(path, path, async (command, script) => {
        const { settings } = await buildLaunch({ helper: { command, args: [script], variables: [] } });
        expect(settings().mcp_servers).toMatchObject({ tandem: { command, args: [script, 'mcp'] } });
      }),
      { seed: 1 },
    );
  });

  const grpc = '[otel.exporter.otlp-grpc]\nendpoint = "http://127.0.0.1:1"\n';

  test.each([
    ['config.toml', { 'config.toml': grpc }, []],
    ['a config.toml with a byte-order mark and CRLF', { 'config.toml': `\uFEFF${grpc.replaceAll('\n', '\r\n')}` }, []],
    ['the chosen profile', { 'work.config.toml': grpc }, ['-pwork']],
    ['an override', {}, ['--config=otel.exporter={otlp-grpc={endpoint="http://127.0.0.1:1"}}']],
    ['an override that is a bare word', {}, ['-c', 'otel.exporter=statsig']],
    ['a wrapper script', { wrapper: '#!/bin/sh\nexec codex -c "otel.exporter=$MINE" "$@"\n' }, []],
    ['the home that a wrapper script chooses', { wrapper: '#!/bin/sh\nCODEX_HOME=~/work exec codex "$@"\n' }, []],
    ['the profile that a wrapper script chooses', { wrapper: '#!/bin/sh\nexec codex -p work "$@"\n' }, []],
  ])('leaves the logs alone when %s has an exporter', async (_, files, args) => {
    writeFiles(tempDirectory.path, files);
    const launched = await buildLaunch({ command: join(tempDirectory.path, 'wrapper'), args, logEndpoint });
    expect(launched.args.slice(args.length).join(' ')).not.toContain('otel');
  });

  test.each([
    ['only trace and metric exporters', { 'config.toml': grpc.replace('exporter', 'trace_exporter') }],
    ['the exporter "none"', { 'config.toml': 'otel.exporter = "none"' }],
    ['an exporter in a profile that is not chosen', { 'work.config.toml': grpc }],
    ['a wrapper script that only sets a proxy', { wrapper: '#!/bin/sh\nHTTPS_PROXY=$MINE exec codex "$@"\n' }],
  ])('asks for the logs beside %s', async (_, files) => {
    writeFiles(tempDirectory.path, files);
    const { args } = await buildLaunch({ command: join(tempDirectory.path, 'wrapper'), logEndpoint });
    expect(args.join(' ')).toContain(logEndpoint);
  });
});

describe("the user's options for Codex", () => {
  const ordinary = [
    ['-m', 'resume'],
    ['-mCheap'],
    ['--model=a'],
    ['-c', 'notes="--last"'],
    ['-a', 'never'],
    ['--add-dir', '/a b'],
    ['--search'],
    ['--an-option-of-the-future=1'],
  ];

  const rejected = [
    [['--last'], '--last'],
    [['hello'], 'hello'],
    [['resume', id], 'resume'],
    [['--search', 'notes.js'], 'notes.js'],
    [['-i', 'a.png'], '-i'],
    [['--image=a.png'], '--image'],
    [['-C/elsewhere'], '-C'],
    [['--cd', '/elsewhere'], '--cd'],
    [['--worktree'], '--worktree'],
    [['--remote', 'unix://'], '--remote'],
    [['--cloud'], '--cloud'],
    [['--', 'text'], '--'],
    [['-m', '--search'], '-m'],
  ] as const;

  const options = fc.array(fc.constantFrom(...ordinary)).map((groups) => groups.flat());

  test('ordinary ones are accepted in any order, also after a Node entry script', async () => {
    await fc.assert(
      fc.property(fc.subarray(['/opt/codex.js']), options, (script, args) => {
        expect(codex.findRejectedOption!([...script, ...args])).toBeUndefined();
      }),
      { seed: 1 },
    );
  });

  test.each(rejected)('%j is refused by the name %s, wherever it stands', async (args, option) => {
    await fc.assert(
      fc.property(options, options, (before, after) => {
        expect(codex.findRejectedOption!([...before, ...args, ...after])?.option).toBe(option);
      }),
      { seed: 1, numRuns: 20 },
    );
  });

  test.each([
    [[], true],
    [['-s', 'read-only'], true],
    [['--yolo'], false],
    [['--sandbox=danger-full-access'], false],
    [['-c', 'sandbox_mode="danger-full-access"'], false],
    [['-s', 'workspace-write', '-c', 'sandbox_mode="danger-full-access"'], true],
  ])('with %j, sandboxed is %s', (args, expected) => {
    expect(codex.isSandboxed(args)).toBe(expected);
  });
});

describe("Codex's passing screens", () => {
  const ready = `${id.slice(0, 29)}... | Ready`;
  const banner = ['', '  >_ OpenAI Codex (v0.177.4)', '     /projects/sample'];
  const composer = ['', '› Ask Codex to do anything', '', '  ? for shortcuts'];

  function classifyLines(lines, { title = ready, status = 'state=idle:app=codex' as string | null } = {}) {
    const row = lines.findLastIndex((line) => line.startsWith('› Ask'));
    const cursor = { row: row < 0 ? lines.length - 1 : row, column: 2, visible: row >= 0, dim: row >= 0 };
    const screen = { version: 0, columns: 80, lines, cursor, title, status, bracketedPaste: true };
    const { kind, dialog } = classifyScreen(codex.rules, screen);
    return dialog ?? kind;
  }

  test('the composer is loading until the Conversation is open and its tools have started', () => {
    const lines = [...banner, ...composer];
    expect(classifyLines(lines, { title: '', status: null })).toBe('loading');
    expect(classifyLines(lines, { title: 'Ready' })).toBe('loading');
    expect(classifyLines(lines, { title: ready.replace('Ready', 'Starting') })).toBe('loading');
    expect(classifyLines(lines)).toBe('idle');
  });

  test('a resume is loading, whatever its title and signal say, until its history or its lock shows', () => {
    expect(classifyLines([...banner, '  Resuming session…', ...composer])).toBe('loading');
  });

  test("the title's run state stands in for the status signal", () => {
    expect(classifyLines(composer, { status: null })).toBe('idle');
    expect(classifyLines(composer, { status: null, title: ready.replace('Ready', 'Working') })).toBe('working');
  });

  test("a dialog's words in the transcript block nothing, and do not rename another dialog", () => {
    const old = [
      '› 1. Trust and continue',
      '  2. Update now',
      '  r retry   f fork',
      '  Resuming session…',
      '  enter select',
    ];
    const transcript = [...banner, '', '› What do these mean?', ...old, ''];
    expect(classifyLines([...transcript, ...composer])).toBe('idle');
    expect(classifyLines([...transcript, '  Select Model', '› 1. Some model', '  enter select · esc back'])).toBe(
      'picker',
    );
  });

  test('the update notice, where Enter would run the update, is a dialog', () => {
    const lines = ['  Update available!', '', '› 1. Update now (runs `npm install`)', '  2. Skip'];
    expect(classifyLines(lines, { title: '', status: null })).toBe('update');
  });

  test("a title gives its thread's prefix, also beside a spinner", () => {
    expect(parseThreadPrefix(ready)).toBe(id.slice(0, 29));
    expect(parseThreadPrefix(`${id.slice(0, 29)}... ⠙ | Working`)).toBe(id.slice(0, 29));
    expect(parseThreadPrefix('Ready')).toBeUndefined();
  });
});
