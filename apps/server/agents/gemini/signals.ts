/** Gemini CLI's signals come from its chat files. The end of a turn and a usage limit are read from the screen. */
import { randomBytes } from 'node:crypto';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import type { Screen } from '#protocol/screen';
import type { LaunchCommand, LaunchRequest } from '../adapter.ts';
import { FileOffsets, readRecordFiles } from '../record-files.ts';
import { findWords } from '../screen-layout.ts';
import type { AgentSignal, SignalBatch, SignalContext, SignalSource, TurnError } from '../signals.ts';
import { Chat, ChatFinder, listSubagentPaths } from './chat-files.ts';
import { endTurn, parseChatRecord, parsePrompt, parseUsage, TurnState, type ParseResult } from './chat-records.ts';

/** Bounds the cursor. The first chat is always kept, because its id identifies the process in `logs.json`. */
const MAX_CHATS = 16;

const MINUTE_MS = 60_000;

const Cursor = z.object({
  chats: z.array(Chat).default([]),
  offsets: FileOffsets.default({}),
  state: TurnState.default({ status: 'idle' }),
  /**
   * False until an error or a prompt other than the role. Gemini CLI also processes the role behind its trust dialog, and
   * then restarts, so the end of that turn does not mean that it is ready.
   */
  isReportingTurns: z.boolean().default(false),
});
type Cursor = z.infer<typeof Cursor>;

/** The parts of the screen that the adapter's rules also read. */
interface ScreenLayout {
  getDialogRows(screen: Screen): string[];
  findWorkingIndicator(screen: Screen): string | undefined;
}

/** Passes `role` as the first prompt, with a marker by which `ChatFinder` recognises the chat. */
export function buildGeminiLaunch({ args, env, cwd, role }: LaunchRequest, isSandboxed: boolean): LaunchCommand {
  if (!role) return { args };
  const marker = `(Tandem Session ${randomBytes(6).toString('hex')})`;
  const home = resolve(
    cwd,
    env.GEMINI_CLI_HOME || (process.platform === 'win32' ? env.USERPROFILE : env.HOME) || homedir(),
  );
  const isInSeatbelt = process.platform === 'darwin' && isSandboxed;
  const geminiDirectory = join(home, isInSeatbelt ? '.cache' : '', '.gemini');
  return { args: [...args, '-i', `${role}\n\n${marker}`], signalConfig: { geminiDirectory, marker } };
}

/** Parses a time such as "3:45 PM PST" to the end of that minute. Undefined if it is not in this process's time zone. */
export function parseResetTime(text: string, now: number): number | undefined {
  const [match, hour, minute, period] = /(\d{1,2}):(\d\d) ([AP])M [\w+:-]+/.exec(text) ?? [];
  if (!match) return undefined;
  const date = new Date(now);
  date.setHours((Number(hour) % 12) + (period === 'P' ? 12 : 0), Number(minute), 0, 0);
  if (date.getTime() + MINUTE_MS <= now) date.setDate(date.getDate() + 1);
  const expected = date.toLocaleTimeString('en-US', { hour: 'numeric', minute: '2-digit', timeZoneName: 'short' });
  return expected.replaceAll(/\s/g, ' ') === match ? date.getTime() + MINUTE_MS : undefined;
}

/** The limit menu opens while the turn is still running, and the chat gets no record of it. */
function parseLimitMenu(dialogRows: string[]): TurnError | undefined {
  const message = findWords(dialogRows, /Usage limit reached for .+?\.(?= )( Access resets at [^.]+\.)?/);
  return message ? { kind: 'usageLimit', message, resetsAt: parseResetTime(message, Date.now()) } : undefined;
}

function applyScreen(state: TurnState, screen: Screen | undefined, layout: ScreenLayout): ParseResult {
  if (!screen) return endTurn(state);
  const error = state.status === 'running' ? parseLimitMenu(layout.getDialogRows(screen)) : undefined;
  if (error) return { signals: [{ type: 'turnEnded', error }], state: { status: 'limited' } };
  const isInTurn = screen.title.startsWith('✋') || layout.findWorkingIndicator(screen) !== undefined;
  return isInTurn ? { signals: [], state } : endTurn(state);
}

export function createGeminiSignalSource(
  { config, cwd, launchedAt }: SignalContext,
  layout: ScreenLayout,
): SignalSource {
  const { geminiDirectory, marker } = config;
  if (!geminiDirectory || !marker) return { read: async (cursor) => ({ signals: [], cursor }) };
  const finder = new ChatFinder({ geminiDirectory, marker, cwd, launchedAt });

  const read = async (storedCursor: unknown, screen: Screen | undefined): Promise<SignalBatch> => {
    const cursor: Cursor = Cursor.safeParse(storedCursor).data ?? Cursor.parse({});
    const signals: AgentSignal[] = [];
    function applyResult(result: ParseResult): void {
      cursor.isReportingTurns ||= result.signals.some((signal) => signal.type === 'turnEnded' && signal.error);
      signals.push(...result.signals.filter(({ type }) => cursor.isReportingTurns || type === 'usage'));
      cursor.state = result.state;
    }

    const newChats = await finder.findNewChats(cursor.chats);
    if (newChats.some(({ isAfterClear }) => isAfterClear)) signals.push({ type: 'contextCleared' });
    const chats = [...cursor.chats, ...newChats];
    const chatPaths = chats.map(({ path }) => path);
    const paths = [...(await Promise.all(chats.map(listSubagentPaths))).flat(), ...chatPaths];

    const { records, offsets, hasMore } = await readRecordFiles(paths, cursor.offsets, launchedAt);
    for (const { path, record, at = launchedAt } of records) {
      if (chatPaths.includes(path)) {
        cursor.isReportingTurns ||= parsePrompt(record)?.includes(marker) === false;
        applyResult(parseChatRecord(record, at, cursor.state));
      } else signals.push(...parseUsage(record, at));
    }
    if (hasMore) return { signals, cursor: { ...cursor, chats, offsets }, hasMore };

    applyResult(applyScreen(cursor.state, screen, layout));
    const keptChats = chats.toSpliced(1, chats.length - MAX_CHATS);
    const keptOffsets = Object.fromEntries(Object.entries(offsets).filter(([path]) => paths.includes(path)));
    return { signals, cursor: { ...cursor, chats: keptChats, offsets: keptOffsets } };
  };

  return { read };
}
