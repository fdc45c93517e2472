const KIB = 1024;

/** An instruction or a message: a long design document fits, and every supported CLI takes it in one paste. */
export const MAX_INSTRUCTION_BYTES = 256 * KIB;

/** A report's or a verdict's summary: several pages, yet small enough to read back into a model's context. */
export const MAX_SUMMARY_BYTES = 16 * KIB;

/** Longer than any sidebar or tab can show. */
export const MAX_TITLE_LENGTH = 200;

/** A pasted image: a full screenshot of a 5K display fits. */
export const MAX_IMAGE_BYTES = 20 * KIB * KIB;

/** Any other request. JSON can spend six bytes on each byte of an instruction. */
export const MAX_REQUEST_BYTES = 6 * MAX_INSTRUCTION_BYTES + 512 * KIB;

/** Rows in one page of any list. */
export const MAX_PAGE_SIZE = 500;

/** The results of a search, unless it asks for more: about a screen of them. */
export const DEFAULT_SEARCH_RESULTS = 20;

/** The period of a usage report. The default is a billing month. */
export const DEFAULT_USAGE_DAYS = 30;
export const MAX_USAGE_DAYS = 3660;

/** Lines that one comment quotes: more than anyone selects to make one point. */
export const MAX_COMMENT_LINES = 200;

/** A check's time limit. Most test suites end within the first, and no one waits for a round beyond the second. */
export const DEFAULT_CHECK_SECONDS = 600;
export const MAX_CHECK_SECONDS = 7200;

/** A terminal's size: wider and taller than an 8K display at the smallest font. */
export const MAX_COLUMNS = 1000;
export const MAX_ROWS = 500;

/** One paste into a terminal: far more than any agent's prompt takes. */
export const MAX_INPUT_BYTES = 8 * KIB * KIB;

/** What `.worktreeinclude` copies into one worktree. Settings and a local database fit, and a dependency tree may not. */
export const MAX_INCLUDED_FILES = 10_000;
export const MAX_INCLUDED_BYTES = 256 * KIB * KIB;
