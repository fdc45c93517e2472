import { createContext } from 'react';
import type { Language } from '#machines/vocabulary';
import { getPlannerValues, type PlannerInfo } from '#protocol/planner';

/** The planner of the current route's Task. Messages name it, unless the caller passes another. */
export const PlannerContext = createContext<PlannerInfo | null>(null);

const CHINESE_PLANNER = '规划者';

export function getLocalizedPlannerValues(language: Language, planner: PlannerInfo | null) {
  const values = getPlannerValues(planner);
  if (language === 'en') return values;
  return {
    planner: planner?.label ?? CHINESE_PLANNER,
    Planner: planner?.label ?? CHINESE_PLANNER,
    resumeCommand: planner?.resumeCommand ? values.resumeCommand : `${CHINESE_PLANNER}的恢复命令`,
    homeVariable: planner?.homeVariable ?? `${CHINESE_PLANNER}的主目录`,
  };
}

/** A Chinese message has spaces around a placeholder, for a Latin label. A Chinese value takes none. */
export const removePlannerSpaces = (text: string): string =>
  text.replace(
    new RegExp(
      `(?<=\\p{sc=Han}) (?=${CHINESE_PLANNER})|(?<=${CHINESE_PLANNER}(的恢复命令|的主目录)?) (?=\\p{sc=Han})`,
      'gu',
    ),
    '',
  );
