import { type Emulator, getInternals, type LinkData } from './internals.ts';

/** Two distinct links for each row of scrollback. */
export const MAX_LINK_COUNT = 10_000;

/** The total length of the cached links' ids and URIs. */
const MAX_TOTAL_LENGTH = 1024 * 1024;

/**
 * Replaces xterm.js's store of OSC 8 links with an LRU cache that holds each distinct link once. The original adds an
 * entry and a row marker each time a link is drawn, frees them only when that row is erased or scrolled out, and
 * updates every marker on each scroll. The cells of an evicted link keep their text.
 */
export function installLinkCache(terminal: Emulator): void {
  /** Ordered from the least to the most recently drawn. A key is the link's `LinkData` as JSON. */
  const idByKey = new Map<string, number>();
  const keyById = new Map<number, string>();
  let totalLength = 0;
  let lastId = 0;

  function evictOverLimit(): void {
    for (const [key, id] of idByKey) {
      if (idByKey.size <= MAX_LINK_COUNT && totalLength <= MAX_TOTAL_LENGTH) return;
      idByKey.delete(key);
      keyById.delete(id);
      totalLength -= key.length;
    }
  }

  const service = getInternals(terminal)._oscLinkService;
  service.registerLink = (link) => {
    const key = JSON.stringify(link);
    const id = idByKey.get(key) ?? ++lastId;
    const isCached = idByKey.delete(key);
    idByKey.set(key, id);
    keyById.set(id, key);
    if (!isCached) {
      totalLength += key.length;
      evictOverLimit();
    }
    return id;
  };
  service.getLinkData = (id) => {
    const key = keyById.get(id);
    return key === undefined ? undefined : (JSON.parse(key) as LinkData);
  };
}
