import type { Terminal } from '@xterm/xterm';
import { MAX_INPUT_BYTES } from '#protocol/limits';

/** The size of the bracketed paste start and end sequences. */
const PASTE_MARKS_BYTES = 12;

export interface PasteHandler {
  saveImage?: (image: File) => Promise<string>;
  onRejected(reason: 'pasteTooLarge' | 'onlyImages'): void;
}

/** Removes control characters, so that `text` cannot end the bracketed paste or inject keys. */
const sanitizePaste = (text: string): string => text.replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g, '');

/** Quotes `path` as a native terminal does for a dropped file: one word to a shell, and a path to an agent. */
export const quotePath = (path: string): string =>
  /^[\p{L}\p{N}_/.:\\-]+$/u.test(path) ? path : `'${path.replaceAll("'", String.raw`'\''`)}'`;

/** Ctrl+Shift+V pastes as plain text, so its event holds nothing when the clipboard has an image. */
async function readClipboardImages(): Promise<File[]> {
  const items = (await navigator.clipboard?.read().catch(() => [])) ?? [];
  const images = items.filter((item) => item.types.includes('image/png'));
  return Promise.all(
    images.map(async (item) => new File([await item.getType('image/png')], '', { type: 'image/png' })),
  );
}

/** Pastes the text of `data` if it has any, or else the saved path of each of its images. */
export async function pasteDataTransfer(terminal: Terminal, data: DataTransfer, handler: PasteHandler): Promise<void> {
  const files = [...data.files];
  const text = sanitizePaste(data.getData('text/plain'));
  // A copied file also has its name as text, and copied spreadsheet cells also have an image.
  if (text && files.every((file) => !text.includes(file.name))) {
    if (new Blob([text]).size > MAX_INPUT_BYTES - PASTE_MARKS_BYTES) return handler.onRejected('pasteTooLarge');
    return terminal.paste(text);
  }

  for (const file of files.length > 0 ? files : await readClipboardImages()) {
    if (!handler.saveImage || !file.type.startsWith('image/')) return handler.onRejected('onlyImages');
    terminal.paste(`${quotePath(await handler.saveImage(file))} `);
  }
}

/** Lets a program write to the clipboard (OSC 52) while its terminal has the focus. Read requests are ignored. */
export function allowCopyRequests(terminal: Terminal): void {
  terminal.parser.registerOscHandler(52, (payload) => {
    const base64 = /^\w*;([\w+/]+=*)$/.exec(payload)?.[1];
    if (base64 && document.activeElement === terminal.textarea) {
      // If the browser denies access or the base64 is invalid, nothing is copied.
      copyBase64(base64).catch(() => {});
    }
    return true;
  });
}

async function copyBase64(base64: string): Promise<void> {
  const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
  await navigator.clipboard.writeText(new TextDecoder().decode(bytes));
}
