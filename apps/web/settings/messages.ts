import { findingMessages } from '#protocol/finding-catalog';
import { defineMessages } from '../i18n/i18n.ts';
import { zhCN } from './messages.zh-CN.ts';

const en = {
  title: 'Settings',
  save: 'Save',
  saved: 'Saved to config.json.',

  appearance: 'Appearance',
  appearanceText: 'Light and dark follow your system.',
  language: 'Language',
  languageHint: "For this page, and for the agents' roles.",
  rolesDiffer: 'Agents get their roles in {{language}}.',
  useThisLanguage: 'Use English for them',
  fontSize: 'Terminal font size',

  agents: 'Agents',
  agentsText: 'A change applies from the next launch. Running terminals are left as they are.',
  notInstalled: 'Not installed',
  edit: 'Edit',
  editAgent: 'Edit {{name}}',
  addAgent: 'Add an agent',
  remove: 'Remove',
  removeAgent: 'Remove {{name}}',
  removeTitle: 'Remove {{name}}?',
  removeText: 'Its entry in config.json is deleted. A Task that uses it needs another executor at its next Reopen.',
  name: 'Name',
  nameTaken: 'Another agent has this name.',
  adapter: 'Behaves like',
  generic: 'Another CLI',
  command: 'Command',
  commandHint: 'A name on PATH, or the path of the program or of your wrapper.',
  arguments: 'Arguments',
  argumentsHint: 'As in a shell: put quotes around one that holds spaces.',
  noShell: 'No shell runs this, so put quotes around | & ; < > ( ) and #.',
  environment: 'Environment',
  environmentHint: 'One NAME=value on each line.',
  submitKey: 'Submit key',
  submitKeyHint: String.raw`Only if Enter is rebound: the key's bytes, such as \u0019 for Ctrl+Y or \u001b\r for Alt+Enter.`,
  promptPattern: 'Pattern of its prompt',
  promptPatternHint: "A regular expression for the cursor's row, up to where typed text begins.",
  workingPattern: 'Pattern while it works',
  dialogPattern: 'Pattern of its dialogs',

  tasks: 'Tasks',
  planner: 'Planner',
  defaultExecutor: 'Default executor',
  fallbackExecutors: 'Fallback executors',
  fallbackExecutorsHint:
    'When the executor reaches a usage limit, the first of these that has none replaces it. They are tried in the order in which you select them.',
  roundLimit: 'Round limit',
  roundLimitHint: 'After this many rounds without you, a Task pauses and asks.',

  notifications: 'Notifications',
  notificationsText: 'When an agent is blocked, ends or goes quiet, and when a round is approved or fails.',
  browserNotifications: 'Show notifications in this browser',
  notificationsBlocked: 'The browser does not allow them for this page. See its site settings.',
  notifyCommand: 'Command for when no tab is open',
  notifyCommandHint: "It gets the notification's title and text as its last two arguments.",

  doctor: 'Doctor',
  doctorRunning: 'Looking at this machine…',
  doctorFine: 'Everything that Tandem needs is in place.',
  doctorProblems: 'Something needs your attention.',
  checkAgain: 'Check again',
  finding: findingMessages,
  outcome: { ok: 'Fine', absent: 'Not installed', problem: 'Problem' },
  topic: { node: 'Node.js', git: 'Git', terminal: 'Terminals', dataFolder: 'Data folder', settings: 'config.json' },

  shortcuts: 'Shortcuts',
  shortcutsText: 'A terminal has no use for these keys, so all the others reach the agents.',

  server: 'Server',
  serverText: 'Tandem {{version}}, with its data in {{home}}',
  newLink: 'Link for another browser',
  copyLink: 'Copy the link',
  linkHint: 'It works once. Whoever opens it can type into your terminals.',
  rotate: 'Sign out other browsers',
  rotateTitle: 'Sign out all other browsers?',
  rotateText: 'The token is replaced. Other browsers need a new link, and scripts the new token in server.json.',
  stop: 'Stop the server',
  stopTitle: 'Stop the server?',
  stopText: 'The agents keep running, and their reports wait until you run “tandem” again.',
  stopAll: 'Also close every Task, which ends the agents',
};

export type Texts = typeof en;
export const useMessages = defineMessages('settings', en, zhCN);
