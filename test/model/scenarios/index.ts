import { exchangeScenarios } from './exchange.ts';
import { fileActionScenarios } from './file-actions.ts';
import { modelOnlyScenarios } from './model-only.ts';
import { conformanceScenarios } from './conformance.ts';
import { promptScenarios } from './prompts.ts';
import { shellScenarios } from './shells.ts';
import { waitingScenarios } from './waiting-calls.ts';

/** Paths are generated in this order, so conformance scenarios cover every transition that they can reach. */
export const scenarios = [
  ...conformanceScenarios,
  ...modelOnlyScenarios,
  ...exchangeScenarios,
  ...promptScenarios,
  ...waitingScenarios,
  ...shellScenarios,
  ...fileActionScenarios,
];
