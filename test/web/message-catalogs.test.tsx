import { readdirSync, readFileSync } from 'node:fs';
import { renderHook } from '@testing-library/react';
import { expect, onTestFinished, test } from 'vitest';
import { AppError } from '#protocol/errors';
import { useBlockerMessage, useErrorMessage } from '../../apps/web/i18n/catalog-messages.ts';
import { zhCN as causes } from '../../apps/web/i18n/causes.zh-CN.ts';
import { i18n, loadPreferredLanguage } from '../../apps/web/i18n/i18n.ts';
import { setPreferences } from '../../apps/web/shell/preferences.ts';
import { createBlocker, createTask } from './support/samples.ts';

import.meta.glob('../../apps/web/**/messages.ts', { eager: true });

async function switchToChinese() {
  setPreferences({ language: 'zh-CN' });
  onTestFinished(() => setPreferences({ language: 'en' }));
  await loadPreferredLanguage();
}

const listMessages = (catalog: object, prefix = ''): [key: string, text: string][] =>
  Object.entries(catalog).flatMap(([key, value]) =>
    typeof value === 'string'
      ? [[prefix + key, value]]
      : value && typeof value === 'object'
        ? listMessages(value, `${prefix}${key}.`)
        : [],
  );

test.for(['en', 'zh-CN'])('no message in %s is shown as its key', async (lng) => {
  await switchToChinese();
  const keys = Object.entries(i18n.getDataByLanguage('en')!).flatMap(([ns, catalog]) =>
    listMessages(catalog)
      .filter(([key]) => !/_one$|\.(forAgent|remedy)$/.test(key))
      .map(([key]) => ({ ns, key })),
  );

  expect(keys.length).toBeGreaterThan(1000);
  expect(keys.filter(({ ns, key }) => i18n.t(key, { ns, lng, defaultValue: 'MISSING' }) === 'MISSING')).toEqual([]);
});

test("an error's and a failed launch's cause are in Chinese, and an agent's text is unchanged", async () => {
  await switchToChinese();
  const formatError = renderHook(useErrorMessage).result.current;
  const formatBlocker = renderHook(useBlockerMessage).result.current;
  const error = new AppError('AGENT_NOT_FOUND', '"agy" is in no folder of PATH (/bin, /opt/v1.2).');
  const getDetail = (code) => formatBlocker(createTask('a'), createBlocker(code, { detail: error.message })).detail;

  expect(formatError(new AppError('MERGE_CONFLICT', 'The merge would conflict in a.ts, b.ts.'))).toMatch(
    /^合并会产生冲突：a\.ts, b\.ts。\p{sc=Han}/u,
  );
  expect(getDetail('executorLaunchFailed')).toMatch(/^在 PATH（\/bin, \/opt\/v1\.2）中找不到“agy”。\p{sc=Han}/u);
  expect(getDetail('question')).toBe(error.message);
});

test('each translated cause is one that the server or the Session Host reports', () => {
  const source = ['apps/server', 'apps/host']
    .flatMap((directory) => readdirSync(directory, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(`${parentPath}/${name}`, 'utf8'))
    .join('\n');
  const isReported = (template: string) =>
    // The server assembles some causes from several strings, so the words are looked up in pairs.
    template
      .split(/\{\d\}|undo|redo|[.:;,()]/)
      .every((literal) => (literal.match(/\S+ \S+/g) ?? []).every((words) => source.includes(words)));

  expect(Object.keys(causes).filter((template) => !isReported(template))).toEqual([]);
});
