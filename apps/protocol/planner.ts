/** How messages name a Task's planner. The helper imports this file, so it has no schema. */
export interface PlannerInfo {
  label: string;
  /** The command line that resumes a Conversation outside Tandem, without the id. Null if the agent is unknown. */
  resumeCommand: string | null;
  /** The variable that selects the directory of its Conversation records. Null if the agent is unknown. */
  homeVariable: string | null;
}

/** The values of the planner's placeholders in English messages. `Planner` is for the start of a sentence. */
export const getPlannerValues = (planner: PlannerInfo | null | undefined) => ({
  planner: planner?.label ?? 'the planner',
  Planner: planner?.label ?? 'The planner',
  resumeCommand: planner?.resumeCommand ? `\`${planner.resumeCommand}\`` : "the planner's resume command",
  homeVariable: planner?.homeVariable ?? "the planner's home directory",
});

/** Replaces the placeholders of `getPlannerValues` in `template`. */
export function interpolatePlanner(template: string, planner?: PlannerInfo | null): string {
  const values: Partial<Record<string, string>> = getPlannerValues(planner);
  return template.replace(/\{\{(\w+)\}\}/g, (placeholder, name: string) => values[name] ?? placeholder);
}
