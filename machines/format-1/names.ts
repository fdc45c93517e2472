/** Translates the names that storage format 1 used in snapshots, timers, log entries and exported logs. */

/** States, charts, delays, event types and guards. A path or an id is translated word by word. */
const identifiers = new Map(
  Object.entries({
    identity: 'conversation',
    rules: 'preconditions',
    life: 'lifecycle',
    shut: 'inactive',
    flow: 'deliveryQueue',
    flowing: 'running',
    refusal: 'readyNotification',
    nothingOwed: 'none',
    noticeOwed: 'pending',
    folder: 'workingDirectory',
    kept: 'present',
    held: 'assigned',
    evidence: 'artifacts',
    underway: 'inProgress',
    watch: 'idleWatchdog',
    calm: 'inactive',
    briefly: 'debouncing',
    overrun: 'runningAfterCancel',

    captureDeadline: 'captureTimeout',
    checkDeadline: 'checkTimeout',
    evidenceDeadline: 'nominationTimeout',
    launchDeadline: 'launchTimeout',
    quietDeadline: 'idleTimeout',
    startupDeadline: 'startupTimeout',
    stopDeadline: 'stopTimeout',
    typingDeadline: 'typingTimeout',

    look: 'read',
    refused: 'rejected',
    settle: 'stabilize',
    spent: 'consumed',
    vouched: 'userConfirmed',

    folderHasOrphan: 'directoryHasOrphan',
    isOutOfTurn: 'isInvalidTransition',
    noticeIsOnItsWay: 'isNoticePending',
    recordIsAnotherFolders: 'recordIsInAnotherDirectory',
    repeatsItself: 'isRepeatedStatus',
  }),
);

/** Fields of contexts and events. */
const fields = new Map(
  Object.entries({
    attestedIn: 'attestedSessionId',
    findings: 'preflightResult',
    hasPrinted: 'hasOutput',
    identity: 'conversation',
    listener: 'subscriberSessionId',
    reached: 'statusHistory',
    refusedPlanner: 'rejectedPlannerSessionId',
    roleToType: 'requiresRoleInput',
    roundsAlone: 'unattendedRoundCount',
    seenIn: 'lastSeenSessionId',
    shows: 'titlePrefix',
  }),
);

/** The fields that hold a state value or state paths, whose keys are identifiers too. */
const stateFields = new Set(['value', 'since', 'from', 'to']);

/** The fields whose strings are identifiers. Any other string, such as an agent's name, is left as it is. */
const identifierFields = new Set([
  ...stateFields,
  'actor',
  'chart',
  'event',
  'guard',
  'mode',
  'name',
  'timer',
  'transition',
  'transitions',
  'type',
]);

const translateWords = (id: string) => id.replace(/\w+/g, (word) => identifiers.get(word) ?? word);

/** A log repeats few identifiers many times. */
type Translations = Map<string, string>;

/** `field` is the name of the field that holds `json`. */
function translateValue(json: unknown, field: string, known: Translations): unknown {
  if (typeof json === 'string')
    return identifierFields.has(field) ? known.getOrInsertComputed(json, translateWords) : json;
  if (Array.isArray(json)) return json.map((item) => translateValue(item, field, known));
  if (json === null || typeof json !== 'object') return json;

  const isState = stateFields.has(field);
  const translated: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(json)) {
    const name = isState ? known.getOrInsertComputed(key, translateWords) : (fields.get(key) ?? key);
    translated[name] = translateValue(value, isState ? field : key, known);
  }
  return translated;
}

/** Takes a Task's actors and timers, a log entry or an exported log. */
export const translateFormat1Names = <Json>(json: Json): Json => translateValue(json, '', new Map()) as Json;
