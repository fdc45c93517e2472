import { describe, expect, test } from 'vitest';
import { languages } from '#machines/vocabulary';
import { formatPlannerContext } from '#shared/prompts/planner-context';
import { getRoleRules } from '#shared/prompts/prompts';

const context = { executor: 'claude', executorGeneration: 1, check: 'npm test', base: 'main' };

describe.each(languages)('in %s', (language) => {
  test('the context has every fact at first, and then only those that changed', () => {
    const previous = context;
    expect(formatPlannerContext(language, context)).toMatch(/`claude`.*`npm test`.*`main`/);
    expect(formatPlannerContext(language, context, { previous, hasRounds: true })).toBeUndefined();
    const changed = formatPlannerContext(language, { ...context, check: 'make' }, { previous });
    expect(changed.match(/`.*?`/g)).toEqual(['`make`']);
  });

  test('a fresh Session of the same executor is mentioned only after a round', () => {
    const replaced = { ...context, executorGeneration: 2 };
    expect(formatPlannerContext(language, replaced, { previous: context })).toBeUndefined();
    expect(formatPlannerContext(language, replaced, { previous: context, hasRounds: true })).toContain('`claude`');
  });

  test('a long check stays one short line of code', () => {
    const text = formatPlannerContext(language, { ...context, check: `echo \`id\`\n\n${'x'.repeat(8000)}` });
    expect(text).toMatch(/^.*`` echo `id` x+… ``.*$/);
    expect(Buffer.byteLength(text)).toBeLessThan(600);
  });

  test("an executor's role names the tool that has the earlier rounds", () => {
    expect(getRoleRules(language, 'executor', 'mcp')).toContain('`status`');
    expect(getRoleRules(language, 'executor', 'shell')).toContain('`workspace-message status`');
  });
});
