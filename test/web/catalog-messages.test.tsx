import { cleanup, renderHook } from '@testing-library/react';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { blockerCatalog, type BlockerCode } from '#machines/blocker-catalog';
import { errorCatalog, type ErrorCode } from '#machines/error-catalog';
import { languages } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import { useBlockerMessage, useErrorMessage } from '../../apps/web/i18n/catalog-messages.ts';
import { loadPreferredLanguage } from '../../apps/web/i18n/i18n.ts';
import { setPreferences } from '../../apps/web/shell/preferences.ts';
import { createBlocker, createTask } from './support/samples.ts';

const unresolvedText = /\w\.(reason|message|next)\b|\{\{|undefined/;

afterEach(cleanup);

describe.for(languages)('in %s', (language) => {
  const script = language === 'en' ? /[a-z]/ : /\p{Script=Han}/u;
  const isMalformed = (text: string) => unresolvedText.test(text) || !script.test(text);

  beforeAll(() => {
    setPreferences({ language });
    return loadPreferredLanguage();
  });

  test('every blocker has a text without a key or a placeholder', () => {
    const formatBlocker = renderHook(useBlockerMessage).result.current;
    const texts = (Object.keys(blockerCatalog) as BlockerCode[]).map((code) =>
      Object.values(formatBlocker(createTask('a'), createBlocker(code, { slot: 'planner', until: 0 }))).join(' '),
    );
    expect(texts.filter(isMalformed)).toEqual([]);
  });

  test('every error has a text without a key or a placeholder', () => {
    const formatError = renderHook(useErrorMessage).result.current;
    const texts = (Object.keys(errorCatalog) as ErrorCode[]).map((code) => formatError(new AppError(code)));
    expect(texts.filter(isMalformed)).toEqual([]);
  });
});
