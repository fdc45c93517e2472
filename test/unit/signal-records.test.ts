import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseTranscriptRecord } from '../../apps/server/agents/claude/transcript-records.ts';
import { parseRolloutRecord } from '../../apps/server/agents/codex/rollout-records.ts';
import { MAX_MESSAGE_LENGTH } from '../../apps/server/agents/signals.ts';

const NOW = 1_800_000_000_000;

function parseLines(parseRecord, lines) {
  let state = {};
  return lines.flatMap((line) => {
    const result = parseRecord(line, NOW, state);
    // The state is stored as JSON between any two lines.
    state = JSON.parse(JSON.stringify(result.state));
    return result.signals ?? result.signal ?? [];
  });
}
const parseRollout = (...lines) => parseLines(parseRolloutRecord, lines);
const parseTranscript = (...lines) => parseLines(parseTranscriptRecord, lines);

const createEvent = (type, fields = {}) => ({ type: 'event_msg', payload: { type, ...fields } });
const createFailure = (info, message = 'Failed.') =>
  createEvent('task_complete', { error: { message, codex_error_info: info } });
const createWindow = (usedPercent, seconds) => ({
  used_percent: usedPercent,
  window_minutes: 300,
  resets_at: NOW / 1000 + seconds,
});
const createQuota = (primary, secondary) => createEvent('token_count', { rate_limits: { primary, secondary } });
const codexUsage = {
  type: 'token_usage_record',
  payload: { response_id: 'resp_1', usage: { input_tokens: 10, cached_input_tokens: 4, output_tokens: 2 } },
};

const prompt = { type: 'user', turnOrigin: 'human', message: { content: 'Do it.' } };
const turnDuration = { type: 'system', subtype: 'turn_duration' };
const createNotice = (content) => ({ type: 'system', subtype: 'informational', content });
const createResponse = (text, fields = {}) => ({
  type: 'assistant',
  message: {
    id: 'msg_1',
    content: [{ type: 'text', text }],
    usage: { input_tokens: 10, cache_read_input_tokens: 4, cache_creation_input_tokens: 3, output_tokens: 2 },
  },
  ...fields,
});
const createApiError = (error, fields = {}) => createResponse('Failed.', { isApiErrorMessage: true, error, ...fields });
const claudeLimit = createApiError('rate_limit', { quotaLimits: { resetsAt: NOW / 1000, rateLimitType: 'five_hour' } });

describe('a rollout', () => {
  test.each([
    ['usage_limit_exceeded', 'usageLimit'],
    ['unauthorized', 'auth'],
    [{ http_connection_failed: { http_status_code: 401 } }, 'auth'],
    [{ http_connection_failed: { http_status_code: 404 } }, 'other'],
    [{ http_connection_failed: { http_status_code: null } }, 'server'],
    [{ response_too_many_failed_attempts: { http_status_code: 429 } }, 'server'],
    ['internal_server_error', 'server'],
    ['context_window_exceeded', 'other'],
    [42, 'other'],
  ])('with the error %j ends its turn with the kind %s', (info, kind) => {
    expect(parseRollout(createFailure(info))).toEqual([{ type: 'turnEnded', error: { kind, message: 'Failed.' } }]);
  });

  test.each([
    ['the exhausted window', [createQuota(createWindow(100, 60), createWindow(40, 900))], NOW + 60_000],
    ['the later of two exhausted windows', [createQuota(createWindow(100, 60), createWindow(100, 900))], NOW + 900_000],
    ['no window that has already reset', [createQuota(createWindow(100, -60))], undefined],
    ['no window of an earlier turn', [createQuota(createWindow(100, 60)), createEvent('task_started')], undefined],
  ])("takes a limit's reset time from %s", (_, lines, resetsAt) => {
    expect(parseRollout(...lines, createFailure('usage_limit_exceeded')).at(-1).error.resetsAt).toBe(resetsAt);
  });

  test.each([
    ['interrupted', true],
    ['replaced', undefined],
  ])('whose turn is aborted as %s has isInterrupted %s', (reason, isInterrupted) => {
    expect(parseRollout(createEvent('turn_aborted', { reason }))).toEqual([{ type: 'turnEnded', isInterrupted }]);
  });
});

describe('a transcript', () => {
  test('yields a turn with its last message, and input tokens that include the cache', () => {
    expect(parseTranscript(prompt, createResponse('Done.'), turnDuration, turnDuration)).toEqual([
      { type: 'turnStarted' },
      { type: 'usage', requestId: 'msg_1', at: NOW, inputTokens: 17, cachedInputTokens: 4, outputTokens: 2 },
      { type: 'turnEnded', lastMessage: 'Done.' },
    ]);
  });

  test.each([
    { type: 'rewind' },
    { type: 'user', message: { content: [{ type: 'text', text: '[Request interrupted by user]' }] } },
  ])('ends an interrupted turn at %j', (line) => {
    expect(parseTranscript(prompt, line)).toEqual([
      { type: 'turnStarted' },
      { type: 'turnEnded', isInterrupted: true },
    ]);
  });

  test('yields nothing for the lines that a branch copies, or for a local command', () => {
    const copies = [prompt, createResponse('Done.'), claudeLimit].map((line) => ({ ...line, forkedFrom: {} }));
    expect(parseTranscript(...copies, { type: 'user', message: { content: '<command-name>/clear' } })).toEqual([]);
  });

  test.each([
    ['server_error', 'server'],
    ['rate_limit', 'server'],
    ['authentication_failed', 'auth'],
    ['billing_error', 'other'],
  ])('with the error %s ends its turn with the kind %s', (error, kind) => {
    expect(parseTranscript(createApiError(error))).toEqual([
      { type: 'turnEnded', error: { kind, message: 'Failed.' } },
    ]);
  });

  test.each([
    'Automatic continue cancelled · /rate-limit-options to wait again',
    'Automatic continue was turned off · this task will not resume on its own',
    'Automatic continue stopped · your login changed or ended',
    'Automatic continue did not run · send a prompt to continue',
  ])('reports a limit again at "%s", and not at its reset', (notice) => {
    const error = { kind: 'usageLimit', message: 'Failed.', resetsAt: NOW };
    expect(
      parseTranscript(
        claudeLimit,
        createNotice('Usage limit reached · set to continue automatically at 10pm'),
        createNotice('Usage limit reset · Continuing automatically'),
        createNotice(notice),
      ),
    ).toEqual([
      { type: 'quota', windows: [{ name: 'five_hour', windowMinutes: 300, usedPercent: 100, resetsAt: NOW }] },
      { type: 'turnEnded', error: { ...error, continuesByItself: true } },
      { type: 'turnEnded', error: { ...error, continuesByItself: false } },
    ]);
  });

  test('keeps the end of a long message', () => {
    const response = createResponse(`${'😀'.repeat(MAX_MESSAGE_LENGTH)} Shall I?`);
    const { lastMessage } = parseTranscript(response, turnDuration).at(-1);
    expect(lastMessage).toHaveLength(MAX_MESSAGE_LENGTH);
    expect(lastMessage).toMatch(/^….* Shall I\?$/);
  });
});

/** Each of `samples`, with one value at any depth replaced by arbitrary JSON. */
function createCorruptedLines(samples) {
  const corruptValue = (value, [index, ...indexes], replacement) => {
    if (index === undefined || typeof value !== 'object' || value === null) return replacement;
    const key = Object.keys(value)[index % Object.keys(value).length];
    return Object.assign(structuredClone(value), { [key]: corruptValue(value[key], indexes, replacement) });
  };
  return fc
    .tuple(fc.constantFrom(...samples), fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), fc.jsonValue())
    .map((parameters) => corruptValue(...parameters));
}

describe.each([
  {
    name: 'rollout',
    parse: parseRollout,
    samples: [
      codexUsage,
      createEvent('task_started'),
      createEvent('task_complete', { last_agent_message: 'Done.' }),
      createQuota(createWindow(100, 60), createWindow(5, 60)),
      createFailure('usage_limit_exceeded'),
      createFailure({ http_connection_failed: { http_status_code: 500 } }),
    ],
  },
  {
    name: 'transcript',
    parse: parseTranscript,
    samples: [prompt, createResponse('Done.'), claudeLimit, createNotice('continue automatically'), turnDuration],
  },
])('a $name', ({ parse, samples }) => {
  test('with corrupted lines yields only valid figures, times and texts', async () => {
    const lines = fc.array(fc.oneof(createCorruptedLines(samples), fc.constantFrom(...samples)));
    const isTime = (time) => time === undefined || (Number.isSafeInteger(time) && !Number.isNaN(+new Date(time)));
    const isValidByType = {
      turnStarted: () => true,
      turnEnded: ({ lastMessage = '', error }) =>
        typeof (error?.message ?? lastMessage) === 'string' && isTime(error?.resetsAt),
      usage: ({ requestId, inputTokens, cachedInputTokens, outputTokens }) =>
        requestId.length > 0 &&
        [inputTokens, cachedInputTokens, outputTokens].every((count) => Number.isInteger(count) && count >= 0),
      quota: ({ windows }) =>
        windows.every(({ usedPercent, resetsAt }) => Number.isFinite(usedPercent) && isTime(resetsAt)),
    };
    await fc.assert(
      fc.property(lines, (items) => {
        expect(parse(...items).filter((signal) => !isValidByType[signal.type](signal))).toEqual([]);
      }),
      { seed: 3, numRuns: 300 },
    );
  });

  test('yields the same signals with lines of an unknown format in between', async () => {
    const lines = fc.array(fc.tuple(fc.constantFrom(...samples), fc.dictionary(fc.string(), fc.jsonValue())));
    await fc.assert(
      fc.property(lines, (pairs) => {
        expect(parse(...pairs.flat())).toEqual(parse(...pairs.map(([known]) => known)));
      }),
      { seed: 4, numRuns: 100 },
    );
  });
});
