/** Locates transcripts, which are stored as `projects/<encoded directory>/<id>.jsonl`. */
import { glob, readdir, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { isUuid } from '#machines/vocabulary';

export interface TranscriptFile {
  id: string;
  path: string;
  size: number;
  /** In epoch milliseconds. */
  modifiedAt: number;
}

/** The directory of settings and transcripts for a Claude Code process with `env` and `cwd`. */
export const getClaudeHome = (env: Record<string, string | undefined>, cwd: string): string =>
  resolve(cwd, env.CLAUDE_CONFIG_DIR || join(env.HOME || homedir(), '.claude'));

export const getTranscriptId = (path: string): string => basename(path, '.jsonl');

export const listNames = (directory: string): Promise<string[]> => readdir(directory).catch(() => []);

async function statTranscripts(paths: string[]): Promise<TranscriptFile[]> {
  const files = await Promise.all(
    paths.map(async (path) => {
      const stats = await stat(path).catch(() => undefined);
      if (!stats?.isFile()) return [];
      return { id: getTranscriptId(path), path, size: stats.size, modifiedAt: Math.round(stats.mtimeMs) };
    }),
  );
  return files.flat();
}

/** The transcripts of Conversation `id`, in every project: `--resume` looks in all of them too. */
export async function findTranscriptFiles(home: string, id: string): Promise<TranscriptFile[]> {
  if (!isUuid(id)) return [];
  const projects = await listNames(join(home, 'projects'));
  return statTranscripts(projects.map((project) => join(home, 'projects', project, `${id}.jsonl`)));
}

/** The files of subagents, and by default also that of the requests outside the conversation. */
export async function listSidechainPaths(transcript: string, pattern = '**/*.{jsonl,jsonl.record}'): Promise<string[]> {
  const cwd = join(transcript.slice(0, -'.jsonl'.length), 'subagents');
  const names = await Array.fromAsync(glob(pattern, { cwd }));
  return names.map((name) => join(cwd, name));
}
