/** Every Chinese catalog, by namespace. This module is loaded only when the language is Chinese. */
import { errorCatalog, type ErrorCode } from '#machines/error-catalog';
import { zhCN as concerns } from './blockers.zh-CN.ts';
import { zhCN as causes } from './causes.zh-CN.ts';
import { zhCN as refusals } from './errors.zh-CN.ts';

const featureCatalogs = import.meta.glob<object>('../**/messages.zh-CN.ts', { eager: true, import: 'zhCN' });

/** A feature's namespace is the name of its directory. */
const getNamespace = (path: string) => new URL(path, 'file:///i18n/').pathname.split('/').at(-2) ?? '';

/** The stored cause of a failed launch or Git action is a whole error message, with the error catalog's sentences. */
const errorSentences = (Object.keys(errorCatalog) as ErrorCode[])
  .flatMap((code) =>
    (['message', 'next'] as const).map((part) => [errorCatalog[code][part], refusals[code][part]] as const),
  )
  .filter(([english, chinese]) => english !== '' && !chinese.includes('{{'));

export const catalogs: Record<string, object> = {
  causes: { ...Object.fromEntries(errorSentences), ...causes },
  concerns,
  refusals,
  ...Object.fromEntries(Object.entries(featureCatalogs).map(([path, catalog]) => [getNamespace(path), catalog])),
};
