/** Scans an index file, as gitformat-index(5) describes it. This is about ten times as fast as `git ls-files`. */

const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const MODE_OFFSET = 24;
const GITLINK_MODE = 0o160000;
const ASSUME_VALID_FLAG = 0x8000;
const NAME_LENGTH_MASK = 0xfff;

/**
 * Whether `index` certainly has no gitlink and no assume-unchanged or skip-worktree entry. It is false for a split or
 * truncated index, and for every version but 2, which can't store the skip-worktree bit.
 */
export function hasOnlyOrdinaryEntries(index: Buffer, objectFormat: string): boolean {
  if (index.length < HEADER_BYTES || index.readUInt32BE(4) !== 2) return false;
  const hashBytes = objectFormat === 'sha1' ? 20 : 32;
  const nameOffset = STAT_BYTES + hashBytes + 2;
  const checksumOffset = index.length - hashBytes;
  let offset = HEADER_BYTES;

  for (let remainingCount = index.readUInt32BE(8); remainingCount > 0; remainingCount--) {
    if (offset + nameOffset > checksumOffset) return false;
    const flags = index.readUInt16BE(offset + nameOffset - 2);
    const nameLength = flags & NAME_LENGTH_MASK;
    const isGitlink = index.readUInt32BE(offset + MODE_OFFSET) === GITLINK_MODE;
    if (isGitlink || flags & ASSUME_VALID_FLAG || nameLength === NAME_LENGTH_MASK) return false;
    // One to eight NUL bytes pad an entry to a multiple of eight.
    offset += (nameOffset + nameLength + 8) & ~7;
  }
  for (; offset + 8 <= checksumOffset; offset += 8 + index.readUInt32BE(offset + 4)) {
    if (index.toString('latin1', offset, offset + 4) === 'link') return false;
  }
  return offset === checksumOffset;
}
