import { act, screen } from '@testing-library/react';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { AppError } from '#protocol/errors';
import { findWordsError, parseWords } from '../../apps/web/settings/fields.ts';
import { showDialog } from '../../apps/web/ui/dialogs.ts';
import { clickControl, fillField, findDialog, openPage, server, user, waitForDialogToClose } from './support/page.tsx';

function getFieldError(label: string) {
  const field = screen.getByLabelText(label);
  return (
    field.getAttribute('aria-invalid') && document.getElementById(field.getAttribute('aria-describedby')!)!.textContent
  );
}

test('any line gives either words or an error', async () => {
  const lines = fc.string({ unit: fc.constantFrom(...String.raw`a $'"\{}#|漢`.split('')) });
  await fc.assert(
    fc.property(lines, (line) => (parseWords(line) === null) === (findWordsError(line) !== undefined)),
    { seed: 1, numRuns: 500 },
  );
  expect(parseWords(String.raw`a"b c"'' '' x\ y "\"\n" a#b`)).toEqual(['ab c', '', 'x y', String.raw`"\n`, 'a#b']);
});

test('malformed arguments get an error at their field, and a variable is saved as typed', async () => {
  await openPage('/settings');
  await clickControl('Edit Antigravity');

  await fillField('Arguments', '${');
  expect(getFieldError('Arguments')).toContain('Close ${');
  await fillField('Arguments', '--model "large');
  expect(getFieldError('Arguments')).toContain('A quote is not closed');
  expect(screen.getByRole('button', { name: 'Save' })).toHaveProperty('disabled', true);

  await fillField('Arguments', '--key=${KEY} "${OTHER} x"');
  await clickControl('Save');
  await waitForDialogToClose();
  expect(server.state.settings.agents.antigravity.args).toEqual(['--key=${KEY}', '${OTHER} x']);
});

test('a missing command, a bad pattern and a round limit out of range get errors at their fields', async () => {
  await openPage('/settings');
  await fillField('Round limit', '5000');
  await user.tab();
  expect(getFieldError('Round limit')).toBe('Enter a whole number from 1 to 1000.');

  await clickControl('Add an agent');
  await fillField('Name', 'mine');
  await fillField('Pattern of its prompt', '(');
  expect(getFieldError('Command')).toContain('Enter the command');
  expect(getFieldError('Pattern of its prompt')).toContain('not a valid regular expression');
  expect(server.requests('settingsSave')).toEqual([]);

  const field = ['agents', 'mine', 'screens', 'prompt'];
  server.on('settingsSave', () => new AppError('CONFIG_INVALID', 'config.json', null, { field }));
  await fillField('Command', 'mine');
  await fillField('Pattern of its prompt', '(a+)+$');
  await clickControl('Save');
  await screen.findByText(/too slow/);
  expect(getFieldError('Pattern of its prompt')).toContain('too slow');
  expect(screen.queryByRole('alert')).toBeNull();
});

test('an option that the server refuses gets an error at Arguments', async () => {
  const detail = 'agents.codex.args holds "--last": it opens another Conversation.';
  server.on(
    'settingsSave',
    () => new AppError('AGENT_OPTION_REFUSED', detail, null, { field: ['agents', 'codex', 'args'] }),
  );
  await openPage('/settings');
  await clickControl('Edit Codex');
  await fillField('Arguments', '--last');
  await clickControl('Save');

  await screen.findByText(/^Remove "--last"/);
  expect(getFieldError('Arguments')).toBe('Remove "--last": it opens another Conversation.');
});

test('a dialog that throws shows its error, and leaves the page and later dialogs working', async () => {
  vi.spyOn(console, 'error').mockImplementation(() => {});
  function BrokenDialog(): never {
    throw new Error('render failed');
  }
  await openPage('/settings');

  act(() => showDialog(<BrokenDialog />));
  expect((await findDialog()).textContent).toContain('render failed');
  await user.keyboard('{Escape}');
  await waitForDialogToClose();

  await clickControl('Edit Antigravity');
  expect(await screen.findByLabelText('Arguments')).toBeDefined();
});
