export * from './agents.ts';
export * from './processes.ts';
export * from './compound.ts';
export * from './git-actions.ts';
export * from './user.ts';
export * from './worktree.ts';
export * from './exchange.ts';
export * from './turns.ts';
