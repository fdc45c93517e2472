const defineInfo = (detail: string) => ({ detail, remedy: '' });
const defineProblem = (detail: string, remedy: string) => ({ detail, remedy });

const elsewhere = 'set TANDEM_HOME to another folder.';
const installGit = 'Install Git {{oldest}} or later, and put it on PATH.';

/** Everything that the doctor can find. A finding with a remedy is a problem. */
export const findingMessages = {
  node: defineInfo('{{version}} at {{path}}'),

  git: defineInfo('{{version}}'),
  gitTooOld: defineProblem('{{version}}', installGit),
  gitFailed: defineProblem('`git --version` {{cause}}.', installGit),

  terminal: defineInfo('A program ran in a new pseudo-terminal.'),
  terminalFailed: defineProblem(
    'A pseudo-terminal could not be used: {{cause}}',
    'Install Tandem again with this Node.js. In a container, check that /dev/pts is mounted.',
  ),

  folder: defineInfo('{{path}}'),
  folderToBeMade: defineInfo('{{path}}, which will be made at the first start'),
  folderIsFile: defineProblem('{{path}} is not a folder.', `Move it away, or ${elsewhere}`),
  folderReadOnly: defineProblem("{{path}} can't be written to.", `Make it writable, or ${elsewhere}`),
  folderShared: defineProblem('Other users can look into {{path}}.', 'Make it private with `chmod 700`.'),
  databaseUnusable: defineProblem(
    '{{cause}}',
    'Restore it from a backup, or move it away. For a later format, update Tandem.',
  ),

  settings: defineInfo('{{path}}: {{planner}} plans, and {{executor}} executes.'),
  settingsInvalid: defineProblem(
    '{{cause}}',
    'Correct the file. Until then no agent can start, and the defaults are what is checked here.',
  ),

  sandbox: defineInfo('A command ran in the sandbox that confines checks when {{planner}} plans.'),
  sandboxFailed: defineProblem(
    '{{cause}}',
    'On Linux, install bubblewrap and ripgrep, and allow user namespaces. Until then, a sandboxed check is not run when {{planner}} plans.',
  ),

  agentInSandbox: defineInfo('{{version}} at {{path}}; runs commands in a sandbox'),
  agentWithoutSandbox: defineInfo('{{version}} at {{path}}; runs commands without a sandbox'),
  agentGeneric: defineInfo('{{path}}; runs commands without a sandbox'),
  agentAbsent: defineInfo('Not installed.'),
  agentMissing: defineProblem('{{cause}}', 'Install it, or set agents.{{agent}}.command in config.json.'),
  plannerMissing: defineProblem(
    '{{cause}}',
    'Install it or {{alternative}} (`{{installCommand}}`), which can plan too, or set agents.{{agent}}.command in config.json.',
  ),
  agentOptionRefused: defineProblem('{{cause}}', 'Remove it from config.json.'),
  agentFailed: defineProblem(
    '{{path}} {{cause}} when asked for its version.',
    'Run it with --version to see why, and check agents.{{agent}} in config.json.',
  ),
};

export type FindingCode = keyof typeof findingMessages;
