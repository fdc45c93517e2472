import { screen } from '@testing-library/react';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AppError } from '#protocol/errors';
import { i18n, loadPreferredLanguage } from '../../apps/web/i18n/i18n.ts';
import { formatEnvironment, formatWords, parseEnvironment, parseWords } from '../../apps/web/settings/fields.ts';
import { setPreferences } from '../../apps/web/shell/preferences.ts';
import {
  getAlertText,
  clickControl,
  fillField,
  navigateTo,
  waitForDialogToClose,
  openPage,
  server,
  user,
} from './support/page.tsx';
import { createClosedTask } from './support/samples.ts';

test("saves an agent's command, arguments and environment, and preserves a concurrent manual edit", async () => {
  await openPage('/settings');
  await clickControl('Edit Antigravity');
  server.state.settings.roundLimit = 3;

  await fillField('Command', ' agy-proxy ');
  await fillField('Arguments', `--model "large one"`);
  await fillField('Submit key', String.raw`\u001b\r`);
  await fillField('Environment', 'export HTTPS_PROXY="http://localhost:1"\r\n\r\nMODE = a=b');
  await clickControl('Save');

  await waitForDialogToClose();
  expect(server.state.settings).toMatchObject({
    roundLimit: 3,
    agents: {
      antigravity: {
        command: 'agy-proxy',
        submitKey: '\x1b\r',
        args: ['--model', 'large one'],
        env: { HTTPS_PROXY: 'http://localhost:1', MODE: 'a=b' },
      },
    },
  });
});

test('a rejected argument is reported, and the dialog stays open', async () => {
  server.on('settingsSave', () => new AppError('AGENT_OPTION_REFUSED', '--last could open another Conversation.'));
  await openPage('/settings');

  await clickControl('Edit Codex');
  await fillField('Arguments', '--last');
  await clickControl('Save');

  expect(await getAlertText()).toContain('--last could open another Conversation.');
});

test('an invalid config.json shows the error and hides the controls that would overwrite it', async () => {
  server.on('settingsGet', () => new AppError('CONFIG_INVALID', 'roundLimit must be a number.'));
  await openPage('/settings');

  expect(await getAlertText()).toContain('roundLimit must be a number.');
  expect(screen.queryByLabelText('Round limit')).toBeNull();
});

test('selecting Chinese sets the page and role language, and translates errors', async () => {
  server.on('workspaceTaskResume', () => new AppError('CONVERSATION_NOT_FOUND'));
  await openPage('/settings', createClosedTask('a'));

  await user.selectOptions(screen.getByLabelText('Language'), 'zh-CN');
  await expect.poll(() => server.state.settings.language, { timeout: 20_000 }).toBe('zh-CN');
  navigateTo('/tasks/a');
  await clickControl('重新打开');

  expect(await getAlertText()).toContain('Codex 没有该对话的记录。');
  screen.getByRole('button', { name: '继续对话' });
  expect(document.documentElement.lang).toBe('zh-CN');
});

test('every Chinese message has the same placeholders as its English source', async () => {
  import.meta.glob('../../apps/web/**/messages.ts', { eager: true });
  setPreferences({ language: 'zh-CN' });
  await loadPreferredLanguage();
  const listPlaceholders = (text: string) => [...new Set(text.match(/{{\w+}}/g))].sort();

  function compareMessages(english, chinese, key: string) {
    if (typeof english === 'string')
      return expect.soft(listPlaceholders(chinese), key).toEqual(listPlaceholders(english));
    // A blocker's `next` has placeholders for a CLI command only in English.
    const names = Object.keys(chinese).filter((name) => !(key.startsWith('.concerns') && name === 'next'));
    for (const name of names) compareMessages(english[name], chinese[name], `${key}.${name}`);
  }

  // The English of `causes` is the server's.
  const { causes: _, ...chinese } = i18n.store.data['zh-CN']!;
  expect(Object.keys(chinese).sort()).toEqual(Object.keys(i18n.store.data.en!).sort());
  compareMessages(i18n.store.data.en, chinese, '');
});

describe('formatting and parsing round-trip', () => {
  const text = fc.string({ unit: fc.constantFrom(...'ab1 \t\n\r\'"\\$*?#|&;=~!{}()中'.split('')) });

  test('for arguments', async () => {
    await fc.assert(
      fc.property(fc.array(text), (words) => {
        expect(parseWords(formatWords(words))).toEqual(words);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test('for the environment', async () => {
    const environments = fc.dictionary(fc.stringMatching(/^[A-Z][A-Z_]*$/), text);
    await fc.assert(
      fc.property(environments, (each) => {
        expect(parseEnvironment(formatEnvironment(each))).toEqual(each);
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

test('does not expand variables or globs, and rejects a pipe or a malformed variable', () => {
  expect(parseWords('--dir $HOME *.ts')).toEqual(['--dir', '$HOME', '*.ts']);
  expect(parseWords('a | b')).toBeNull();
  expect(parseEnvironment('NAME')).toBeNull();
});
