import { definePlugin } from '../http/plugin.ts';
import type { ChildService } from './children.ts';
import { registerIntegration, type IntegrationDependencies } from './integration.ts';
import { createMessageEffects, type MessageDependencies } from './messages.ts';

interface Dependencies extends IntegrationDependencies, MessageDependencies {
  children: ChildService;
}

/** A Task's subtasks: their child Tasks, the messages to and from them, and their integration. */
export function createSubtasksPlugin({ children, ...dependencies }: Dependencies) {
  registerIntegration(dependencies);
  return definePlugin({ effects: { ...createMessageEffects(dependencies), ...children.effects } });
}
