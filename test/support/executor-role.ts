import { expect } from 'vitest';
import { english } from '../../apps/shared/prompts/en.ts';
import { chinese } from '../../apps/shared/prompts/zh-CN.ts';
import type { Turn } from '../../fixtures/model/turn.ts';

const templatesByLanguage = { en: english, 'zh-CN': chinese };

const roleDeliveryByAdapter = {
  claude: { toolAccess: 'mcp', messageRole: 'system' },
  opencode: { toolAccess: 'mcp', messageRole: 'system' },
  gemini: { toolAccess: 'shell', messageRole: 'user' },
  codex: { toolAccess: 'mcp', messageRole: 'user' },
} as const;

/** Asserts that `turn`, a round's model request, has the executor's role, and no system prompt that tells it to wait. */
export function expectExecutorRole(
  turn: Turn,
  adapter: keyof typeof roleDeliveryByAdapter,
  language: keyof typeof templatesByLanguage,
) {
  const { toolAccess, messageRole } = roleDeliveryByAdapter[adapter];
  const templates = templatesByLanguage[language];
  const listRolesContaining = (text: string) =>
    turn.messages.filter((message) => message.text.includes(text)).map(({ role }) => role);

  expect(listRolesContaining(templates.executor(toolAccess))).toContain(messageRole);
  expect(listRolesContaining(templates.acknowledge)).toEqual(messageRole === 'user' ? ['user'] : []);
  expect(turn.lastUser).not.toContain(templates.acknowledge);
}
