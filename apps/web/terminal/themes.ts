import type { ISearchOptions } from '@xterm/addon-search';
import type { ITheme } from '@xterm/xterm';

/** The backgrounds are the page's `--surface`. xterm.js draws to a canvas, so it can't take a CSS variable. */
export const themes = {
  light: {
    background: '#ffffff',
    foreground: '#1c1d22',
    cursor: '#5058d4',
    cursorAccent: '#ffffff',
    selectionBackground: '#c9cdf7',
    selectionInactiveBackground: '#dfe0e8',
    black: '#1c1d22',
    red: '#b92530',
    green: '#17703f',
    yellow: '#875300',
    blue: '#2456c8',
    magenta: '#8c3bb5',
    cyan: '#0d6f7e',
    white: '#b4b6c0',
    brightBlack: '#5d606c',
    brightRed: '#d2343f',
    brightGreen: '#1d854b',
    brightYellow: '#9c6500',
    brightBlue: '#366be0',
    brightMagenta: '#a04ccc',
    brightCyan: '#0f8091',
    brightWhite: '#e4e4ea',
  },
  dark: {
    background: '#141519',
    foreground: '#e6e7eb',
    cursor: '#e6e7eb',
    cursorAccent: '#141519',
    selectionBackground: '#393e7a',
    selectionInactiveBackground: '#33353f',
    black: '#282a33',
    red: '#f4747a',
    green: '#5bcb8b',
    yellow: '#ebb550',
    blue: '#74a3ff',
    magenta: '#c792f2',
    cyan: '#54c5d6',
    white: '#c9cbd3',
    brightBlack: '#858996',
    brightRed: '#ff9599',
    brightGreen: '#7fe0a8',
    brightYellow: '#f7cd7c',
    brightBlue: '#9bbdff',
    brightMagenta: '#dbb1fa',
    brightCyan: '#7fdbe8',
    brightWhite: '#ffffff',
  },
} satisfies Record<string, ITheme>;

export type ThemeName = keyof typeof themes;

const createDecorations = (match: string, active: string): ISearchOptions['decorations'] => ({
  matchBackground: match,
  matchOverviewRuler: match,
  activeMatchBackground: active,
  activeMatchBorder: active,
  activeMatchColorOverviewRuler: active,
});

export const searchDecorations = {
  light: createDecorations('#fbe9b7', '#f2b53c'),
  dark: createDecorations('#4d3d14', '#a87718'),
};
