/** Replaces each `{{name}}` placeholder in `template` with `values[name]`, or with '' if it is undefined. */
export const interpolate = (template: string, values: Record<string, string | undefined>): string =>
  template.replace(/\{\{(\w+)\}\}/g, (_, name: string) => values[name] ?? '');
