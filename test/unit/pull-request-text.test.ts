import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactUrls } from '../../apps/server/git/credentials.ts';
import { createCompareUrl, parseRemoteUrl } from '../../apps/server/git/remote-url.ts';
import { appendCheckSection, removeCheckSection, selectText } from '../../apps/server/pull-requests/text.ts';

const options = { seed: 17, numRuns: 300 };

test.each([
  ['git@github.com:acme/shop.git', 'https://github.com', 'acme/shop'],
  ['github-work:acme/shop', 'https://github-work', 'acme/shop'],
  ['ssh://git@ssh.github.com:443/acme/shop.git', 'https://github.com', 'acme/shop'],
  ['https://me:p@ss@GitHub.com/acme/shop.js.git/', 'https://github.com', 'acme/shop.js'],
  ['http://git.example.invalid:3000/a/b/c?token=1', 'http://git.example.invalid:3000', 'a/b/c'],
])('%s is a hosted repository', (url, origin, path) => {
  expect(parseRemoteUrl(url)).toMatchObject({ origin, path });
});

test.each([
  '/srv/acme/shop.git',
  '../a:b/c',
  'C:/acme/shop',
  'file:///acme/shop',
  'ssh://-oX/a/b',
  'javascript://a/b/c',
])('%s is not', (url) => expect(parseRemoteUrl(url)).toBeNull());

test("a URL's credentials reach neither a link nor an error message", async () => {
  const passwords = fc
    .string({ unit: fc.constantFrom(...'az09@:%._~!$&=+'.split('')), maxLength: 12 })
    .map((text) => `s3cret${text}`);
  const templates = fc.constantFrom(
    'https://P@host/a/b',
    'https://me:P@host/a/b',
    'ssh://me:P@host/a/b',
    'https://host/a/b?t=P',
  );
  await fc.assert(
    fc.property(passwords, templates, (password, template) => {
      const url = template.replace('P', () => password);
      expect(parseRemoteUrl(url)).toMatchObject({ origin: 'https://host', path: 'a/b' });
      expect(redactUrls(`fatal: unable to access '${url}': 403`)).toMatch(
        /^fatal: unable to access '\w+:\/\/host\/a\/b': 403$/,
      );
    }),
    options,
  );
});

test("a compare link names a fork's owner, and escapes the branch", () => {
  const [baseRepository, headRepository] = ['git@github.com:acme/shop', 'git@github.com:me/shop'].map(parseRemoteUrl);
  expect(createCompareUrl({ baseRepository, headRepository, base: 'main', branch: 'fix/#1' })).toBe(
    'https://github.com/acme/shop/compare/main...me:fix/%231?expand=1',
  );
});

test('a body has exactly one statement of the check, whatever it held before', async () => {
  const check = { command: 'npm test', outcome: 'failed', coverage: 'exact' } as const;
  const parts = fc.constantFrom('text', '\r\n', '<!-- tandem:check -->', '<!-- /tandem:check -->', '<!--', ' ');
  await fc.assert(
    fc.property(fc.array(parts), (texts) => {
      const once = appendCheckSection(texts.join(''), null, 'a'.repeat(40));
      const twice = appendCheckSection(once, check, 'b'.repeat(40));
      expect(twice.match(/\*\*Check\*\*.*/g)).toEqual(['**Check** (bbbbbbb): `npm test` failed.']);
      expect(removeCheckSection(twice)).toBe(removeCheckSection(once));
    }),
    options,
  );
});

test('a new result replaces the text that was generated, and not the text that a person wrote', () => {
  const { generatedHashes } = selectText({ title: 'First', body: 'One.' }, {});
  const published = { title: 'Edited', body: appendCheckSection('One.', null, 'a'.repeat(40)) };
  expect(selectText({ title: 'Second', body: 'Two.' }, {}, published, generatedHashes)).toMatchObject({
    title: 'Edited',
    body: 'Two.',
  });
});
