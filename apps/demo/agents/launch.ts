import { appendFileSync, readFileSync } from 'node:fs';
import { SCRIPT_VARIABLE, type Behaviour, type JournalEntry, type JournalEvent, type Script } from './script.ts';

const { TANDEM_TASK: task, TANDEM_SLOT: slot, TANDEM_SESSION: session, TANDEM_GENERATION: generation } = process.env;
const scriptFile = process.env[SCRIPT_VARIABLE];

export const script: Script = scriptFile ? JSON.parse(readFileSync(scriptFile, 'utf8')) : {};

export const behaviour: Behaviour = {
  ...script.behaviours?.all,
  ...script.behaviours?.[`${slot}`],
  ...script.behaviours?.[`${slot}#${generation}`],
};

/** One synchronous append, so that an entry is whole and in order even when the agent is killed right after it. */
export function appendJournalEntry(event: JournalEvent): void {
  if (!script.journal) return;
  const identity = { task, slot, session, generation: generation ? Number(generation) : undefined };
  const entry: JournalEntry = { ...event, ...identity, at: Date.now(), pid: process.pid };
  appendFileSync(script.journal, `${JSON.stringify(entry)}\n`);
}
