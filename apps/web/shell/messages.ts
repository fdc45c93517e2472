import { defineMessages } from '../i18n/i18n.ts';

const en = {
  showSidebar: 'Show the list of Tasks',
  drawer: 'Navigation',
  inbox: 'Inbox',
  shortcut: {
    palette: 'Command palette',
    inbox: 'Go to the inbox',
    newTask: 'New task',
    nextMarked: 'Go to the next Task that needs you',
    otherTerminal: 'Go to the other terminal',
    focusMode: 'Show one terminal, or both',
    panel: 'Go to the side panel, or hide it',
    sidebar: 'Go to the list of Tasks, or hide it',
  },

  palettePlaceholder: 'Go to a Task, or run a command…',
  results: 'Results',
  openTasks: 'Open Tasks',
  otherTasks: 'Other Tasks',
  commands: 'Commands',
  projects: 'Projects',
  nothingMatches: 'Nothing matches.',
  show: 'Show {{view}}',
  largerFont: 'Larger terminal font',
  smallerFont: 'Smaller terminal font',
  addProject: 'Add a Project',
  settings: 'Settings',

  welcome: 'Two coding agents, working as a pair',
  welcomeText: 'Each runs in its own terminal, with your own login and settings. You can type to either at any time.',
  steps: {
    plan: {
      title: 'A planner plans',
      text: 'Tell it what you want. It keeps one Conversation for the life of the Task.',
    },
    execute: {
      title: 'An executor implements',
      text: 'Antigravity, Claude Code, Gemini CLI, opencode or Codex takes one round at a time.',
    },
    review: {
      title: 'The planner reviews',
      text: 'It reads the diff, then approves or asks for changes. Close the Task, and reopen it any day.',
    },
  },
  addFirstProject: 'Add your first Project',
  orFromShell: 'Or run “tandem” in any Git repository.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('shell', en);
