import { useEffect, useEffectEvent } from 'react';
import { useShortcutCommands } from './commands.ts';
import { openPalette } from './Palette.tsx';
import { isShortcut } from './shortcuts.ts';

/** Handles shortcuts in the capture phase, before the terminals receive them. */
export function Keyboard() {
  const commands = [{ shortcut: 'palette', run: openPalette } as const, ...useShortcutCommands()];

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const command = commands.find(({ shortcut }) => isShortcut(event, shortcut));
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    // A command could replace the open dialog and discard its input.
    if (!document.querySelector('.dialog')) command.run();
  });

  useEffect(() => {
    const controller = new AbortController();
    addEventListener('keydown', (event) => onKeyDown(event), { capture: true, signal: controller.signal });
    return () => controller.abort();
  }, []);

  return null;
}
