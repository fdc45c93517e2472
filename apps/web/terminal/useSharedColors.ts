import { useEffect } from 'react';
import { api } from '../api/client.ts';
import { useMedia } from '../ui/useMedia.ts';
import { themes } from './themes.ts';

/**
 * Sends the terminal's foreground and background colors to the server, so that agents launched later pick a matching
 * theme.
 */
export function useSharedColors(): void {
  const { foreground, background } = themes[useMedia('(prefers-color-scheme: dark)') ? 'dark' : 'light'];

  useEffect(() => {
    // A failure is only cosmetic, and `Connection` already reports a disconnected server.
    const sendColors = () => void api('terminalColorsSave', { foreground, background }).catch(() => {});
    sendColors();
    addEventListener('focus', sendColors);
    return () => removeEventListener('focus', sendColors);
  }, [foreground, background]);
}
