import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { runServiceCommand, type ServiceBackend, type ServiceDefinition } from './definition.ts';

const LABEL = 'local.tandem';

/** `bootout` can return before the job is unloaded, and `bootstrap` fails until then. launchd kills a job after 20 s. */
const UNLOAD_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 100;

const escapeXml = (text: string) => text.replace(/[&<>\r]/g, (character) => `&#${character.charCodeAt(0)};`);
const formatString = (text: string) => `<string>${escapeXml(text)}</string>`;

/** `AbandonProcessGroup` lets the agents outlive the server. Without `Interactive`, launchd throttles them. */
export function formatPropertyList({ command, environment }: ServiceDefinition, logPath: string): string {
  const variables = Object.entries(environment).map(([name, value]) => `<key>${name}</key>${formatString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${formatString(LABEL)}
  <key>ProgramArguments</key>
  <array>
    ${command.map(formatString).join('\n    ')}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
    ${variables.join('\n    ')}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardErrorPath</key>${formatString(logPath)}
</dict>
</plist>
`;
}

export function createLaunchdBackend(): ServiceBackend {
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${LABEL}`;
  const filePath = join(homedir(), 'Library', 'LaunchAgents', `${LABEL}.plist`);

  /** Undefined if the job is not loaded. */
  const describeJob = () => runServiceCommand('launchctl', 'print', target).catch(() => undefined);

  async function unloadJob(): Promise<void> {
    if ((await describeJob()) === undefined) return;
    await runServiceCommand('launchctl', 'bootout', target);
    for (const deadline = Date.now() + UNLOAD_TIMEOUT_MS; Date.now() < deadline; await sleep(POLL_INTERVAL_MS))
      if ((await describeJob()) === undefined) return;
  }

  return {
    name: 'launchd',
    filePath,
    logCommand: 'tail ~/Library/Logs/tandem.log',
    formatFile: (definition) => formatPropertyList(definition, join(homedir(), 'Library', 'Logs', 'tandem.log')),
    async activate() {
      await unloadJob();
      await runServiceCommand('launchctl', 'enable', target);
      await runServiceCommand('launchctl', 'bootstrap', domain, filePath);
    },
    deactivate: unloadJob,
    findPid: async () => Number(/^\s*pid = (\d+)$/m.exec((await describeJob()) ?? '')?.[1]) || undefined,
  };
}
