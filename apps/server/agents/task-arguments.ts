/** Adds what a Task selects to the arguments from an agent's settings. */
import { AppError } from '#protocol/errors';
import type { ModelSelection } from '#protocol/model';
import type { Agent } from './catalog.ts';

/** The agent's arguments with `model` and `effort`. Throws if its CLI has no option for one of them. */
export function applyModelSelection({ name, label, adapter, args }: Agent, selection: ModelSelection = {}): string[] {
  let selectedArgs = args;
  for (const field of ['model', 'effort'] as const) {
    const value = selection[field];
    if (value === undefined) continue;
    const option = adapter.taskOptions?.[field];
    if (!option) {
      const advice = `Leave it out, or configure it in the CLI itself or in agents.${name}.args.`;
      throw new AppError('INVALID_INPUT', `Tandem knows no option of ${label} for the ${field} "${value}". ${advice}`);
    }
    selectedArgs = option(selectedArgs, value);
  }
  return selectedArgs;
}
