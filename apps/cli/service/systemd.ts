import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { runServiceCommand, type ServiceBackend, type ServiceDefinition } from './definition.ts';

const UNIT_NAME = 'tandem.service';

/** systemd rejects an executable whose path has one of these, even if it is escaped. */
const UNSAFE_EXECUTABLE_PATTERN = /["'\\*?[\p{Cc}]/u;

/** Quotes one word of a unit file, in which `%` starts a specifier and `\` a C escape. */
function quoteWord(word: string): string {
  const escaped = word
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `"${escaped.replaceAll('%', '%%')}"`;
}

export function formatUnit({ command, environment }: ServiceDefinition): string {
  const needsShell = UNSAFE_EXECUTABLE_PATTERN.test(command[0] ?? '');
  const words = needsShell ? ['/bin/sh', '-c', 'exec "$0" "$@"', ...command] : command;
  return `# Written by \`tandem service install\`, which replaces it. Put your own settings in \`systemctl --user edit tandem\`.
[Unit]
Description=Tandem

[Service]
Type=exec
# The colon turns off the substitution of $VARIABLES.
ExecStart=:${words.map(quoteWord).join(' ')}
${Object.entries(environment)
  .map(([name, value]) => `Environment=${quoteWord(`${name}=${value}`)}`)
  .join('\n')}
Restart=on-failure
RestartSec=5
# The Session Host and the agents are in this unit's control group, and must outlive the server.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

const runSystemctl = (...args: string[]) => runServiceCommand('systemctl', '--user', ...args);

export function createSystemdBackend(): ServiceBackend {
  const { XDG_CONFIG_HOME: configHome = '' } = process.env;
  return {
    name: 'systemd',
    filePath: join(isAbsolute(configHome) ? configHome : join(homedir(), '.config'), 'systemd', 'user', UNIT_NAME),
    logCommand: `journalctl --user -u ${UNIT_NAME}`,
    formatFile: formatUnit,
    async activate() {
      await runSystemctl('daemon-reload');
      await runSystemctl('enable', UNIT_NAME);
      await runSystemctl('restart', UNIT_NAME);
    },
    async deactivate() {
      await runSystemctl('disable', '--now', UNIT_NAME);
    },
    findPid: async () => Number(await runSystemctl('show', '--property=MainPID', '--value', UNIT_NAME)) || undefined,
  };
}
