import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Screen } from '#protocol/screen';
import { builtInAgents, Settings } from '#protocol/settings';
import { resolveAgent } from '../../apps/server/agents/catalog.ts';
import { createGenericAdapter } from '../../apps/server/agents/generic/adapter.ts';
import { classifyScreen } from '../../apps/server/agents/classify-screen.ts';

const tempDirectory = join(import.meta.dirname, '../../fixtures/screens');
const recordings = readdirSync(tempDirectory, { recursive: true, encoding: 'utf8' })
  .filter((file) => file.endsWith('.json'))
  .map((file) => ({ file, ...JSON.parse(readFileSync(join(tempDirectory, file), 'utf8')) }));

const getAdapter = (name) => resolveAgent(Settings.parse({}), name).adapter;
const getScreenRules = (name) => getAdapter(name).rules;

function getScreenState(rules, screen) {
  const { kind, dialog } = classifyScreen(rules, Screen.parse(screen));
  return dialog ? `${kind}:${dialog}` : kind;
}

const createScreen = (lines, column, dim = false) => ({
  version: 0,
  columns: 80,
  lines,
  cursor: { row: lines.length - 1, column, dim, visible: true },
  title: '',
  status: null,
  bracketedPaste: false,
});

test('every built-in adapter has recorded screens', () => {
  expect(new Set(recordings.map(({ adapter }) => adapter))).toEqual(new Set(builtInAgents));
});

describe.each(recordings)('$file', ({ adapter, shots }) => {
  const rules = getScreenRules(adapter);

  test('each screen reads as what it is', () => {
    const read = shots.map(({ name, screen }) => `${name}: ${getScreenState(rules, screen)}`);
    expect(read).toEqual(shots.map(({ name, means }) => `${name}: ${means}`));
  });

  test('of the idle screens, only one with a background shell shows a background command', () => {
    const idleShots = shots.filter(({ means }) => means === 'idle');
    const detected = idleShots.filter(({ screen }) => getAdapter(adapter).showsBackgroundCommand?.(screen));
    expect(detected).toEqual(idleShots.filter(({ name }) => name.startsWith('background shell')));
  });

  for (const { name, screen, question, consumesEscape } of shots) {
    if (question !== undefined)
      test(`${name}: the question's text is read`, () => {
        expect(getAdapter(adapter).readQuestion?.(screen)?.slice(0, question.length)).toBe(question);
      });
    if (consumesEscape !== undefined)
      test(`${name}: Escape ${consumesEscape ? 'is no' : 'is an'} interrupt`, () => {
        expect(getAdapter(adapter).consumesEscape?.(screen)).toBe(consumesEscape);
      });
  }

  test('no dialog reads as a prompt even when the status signal and the title say nothing', () => {
    for (const { name, screen } of shots.filter(({ means }) => means.startsWith('dialog'))) {
      expect(getScreenState(rules, { ...screen, status: null, title: '' }), name).toMatch(/^(dialog|unknown)/);
    }
  });
});

describe("agy's screens that are known only from other people's descriptions", () => {
  const rule = '─'.repeat(80);
  const earlier = ['─'.repeat(60), '> Fix the build', '● Read(Makefile)'];
  const drawInputBox = (text, ...footer) => [...earlier, rule, text, rule, ...footer];
  const hint = '> Auto mode: edits & safe commands auto-approved (shift+tab to cycle)';
  const subagents = Array.from({ length: 6 }, () => '  ● Agent(tests)');

  test.each([
    ['the hint of a mode', 'idle', drawInputBox(hint, '? for shortcuts')],
    [
      'the hint of a mode, cut short',
      'idle',
      drawInputBox('> Accept-edits mode: file edits aut...', '? for shortcuts'),
    ],
    ['the hint of a mode during a turn', 'working', drawInputBox(hint, 'esc to cancel')],
    ['a queued message during a turn', 'working', drawInputBox('>', '  Press up to edit queued messages')],
    ['a draft that starts like a hint', 'draft', drawInputBox('> Plan mode: is it any good?')],
    ['a status line in place of the footer', 'idle', drawInputBox('>', 'main | 12% used')],
    ['rows for subagents', 'working', drawInputBox('>', ...subagents, 'esc to cancel')],
    ["a subagent's request", 'dialog:permission', [' ┃ ctrl+k approve · alt+j manage', rule, '>', rule]],
    ['a question under a repeated prompt', 'dialog:other', [...earlier, rule, 'Which?', '> 1. This', 'esc to cancel']],
    ['the survey', 'dialog:other', [...earlier, "How's the CLI experience so far?", '[0] Skip', '? for shortcuts']],
    ['the signal of a turn', 'working', drawInputBox('>'), 'state=working:app=antigravity'],
    ['the signal of a question', 'dialog:question', drawInputBox('>'), 'state=blocked:app=antigravity:kind=question'],
    ['the passing signal of a sign-in', 'unknown', drawInputBox('>'), 'state=blocked:app=antigravity:kind=auth'],
  ])('%s reads as %s', (_, means, lines, status = null) => {
    expect(getScreenState(getScreenRules('antigravity'), { ...createScreen(lines, 0), status })).toBe(means);
  });
});

describe('the generic adapter', () => {
  const { rules } = createGenericAdapter('mine', {
    prompt: '^(问|you)> ',
    working: 'Thinking',
    dialog: String.raw`\[y/n\]`,
    rows: 2,
  });

  test.each([
    ['an empty prompt', 'idle', createScreen(['you>'], 5)],
    ['an empty prompt of wide characters', 'idle', createScreen(['问>'], 4)],
    ['a dim placeholder', 'idle', createScreen(['you> Ask away'], 5, true)],
    ['typed text', 'draft', createScreen(['you> fix'], 8)],
    ['typed text with the cursor at its start', 'draft', createScreen(['you> fix'], 5)],
    ['typed text with a dim completion', 'draft', createScreen(['you> fix it'], 6, true)],
    ['a running turn above the prompt', 'working', createScreen(['Thinking', 'you>'], 5)],
    ['a draft during a running turn', 'draft', createScreen(['Thinking', 'you> fix'], 8)],
    ['a question', 'dialog:other', createScreen(['Delete it? [y/n]', 'you>'], 5)],
    ['an old question', 'idle', createScreen(['Delete it? [y/n]', 'Deleted.', 'you>'], 5)],
    ['an old prompt', 'unknown', createScreen(['you>', 'Some output'], 11)],
  ])('%s reads as %s', (_, means, screen) => {
    expect(getScreenState(rules, screen)).toBe(means);
  });

  test('without patterns every screen is unknown', () => {
    expect(getScreenState(createGenericAdapter('mine', undefined).rules, createScreen(['>'], 2))).toBe('unknown');
  });
});
