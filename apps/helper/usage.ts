import { listTools } from '#protocol/tools';

/** The tools of a slot, or all of them outside a Task. */
export function formatUsage(slot: string | undefined): string {
  const sections = listTools(slot).map(([name, { description, input }]) => {
    const options = Object.entries(input.shape).map(
      ([option, schema]) => `    --${option.padEnd(12)} ${schema.description}`,
    );
    return [`  ${name}: ${description}`, ...options].join('\n');
  });

  return [
    'Usage: workspace-message TOOL [--NAME VALUE]... [--json]',
    '       workspace-message mcp',
    'An instruction, a summary, a question or an answer can come on standard input.',
    '',
    ...sections,
  ].join('\n');
}
