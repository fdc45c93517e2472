const MIB = 2 ** 20;

/** Files in one diff, and uncommitted files in one capture. Above any reviewable change, below most build outputs. */
export const MAX_DIFF_FILES = 2000;

/** The largest file that is diffed by line. A large project's lockfile fits. */
export const MAX_FILE_BYTES = 2 * MIB;

/** All patches of one diff: about 200,000 lines. */
export const MAX_DIFF_BYTES = 8 * MIB;

/** Uncommitted content in one capture. Storing this much takes Git about a second. */
export const MAX_CAPTURE_BYTES = 32 * MIB;

/** Unpushed objects that are copied to protect an open round from `git gc`. They are deleted after the verdict. */
export const MAX_RETAINED_BYTES = 256 * MIB;

/** The list of paths that Git prints for one diff: about 50,000 files. */
export const MAX_LISTING_BYTES = 8 * MIB;

/** Content that is hashed but not stored. Hashing this many bytes takes about a second. */
export const MAX_HASHED_BYTES = 8 * MAX_CAPTURE_BYTES;

/** Submodules and other nested repositories in one capture. Each takes at least three Git processes. */
export const MAX_NESTED_REPOSITORIES = 100;

/** Subdirectories of ignored directories that are searched for repositories. Reading them takes about 10 ms. */
export const MAX_SEARCHED_DIRECTORIES = 300;

/** Ignored files of one repository that are still recognized after a move. Calling `lstat` on them takes about 5 ms. */
export const MAX_FOLLOWED_FILES = 500;

/** Commits, and reflog entries, that are read to find what a pull brought into one repository. */
export const MAX_INCOMING_COMMITS = 5000;

/** Content that is stored for Undo, on each side of one round. Hashing and copying it takes about two seconds. */
export const MAX_RESTORABLE_BYTES = 256 * MIB;

/** Files of one round that are stored for Undo. Storing this many takes a few seconds. */
export const MAX_RESTORABLE_FILES = 10_000;

/** Uncommitted content beyond a capture's limits, in one repository of a snapshot. Each subtask gets a copy of it. */
export const MAX_SNAPSHOT_BYTES = 1024 * MIB;
