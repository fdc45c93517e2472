import { charts } from 'virtual:charts';
import type { ChartName } from '#machines/engine/system';
import { useLanguage } from '../../i18n/i18n.ts';
import { zhCN } from './states.zh-CN.ts';

/** English descriptions come from the machine definitions. */
export function useDescription(chart: ChartName): (path: string) => string | undefined {
  const chinese: Partial<Record<string, string>> = zhCN[chart];
  const language = useLanguage();
  return (path) =>
    language === 'en' ? charts[chart].states.find((state) => state.path === path)?.description : chinese[path];
}
