import type { Command } from 'commander';
import { listDiffNotes } from '#shared/diff/notes';
import { listOmissions, hasExactPatch, markInvisibleCharacters, getQuotedLines } from '#shared/diff/patch';
import { AppError } from '#protocol/errors';
import type { Diff, DiffScope, Feedback } from '#protocol/review';
import { withExamples } from '../arguments.ts';
import { api } from '../connection.ts';
import { sanitizeText, applyStyle, printResult, isJsonOutput } from '../output.ts';
import { printTask } from '../task-text.ts';

interface ScopeOptions {
  round?: string;
  later?: boolean;
}

const withScope = (command: Command) =>
  command
    .option('--round <round>', 'what one round changed, such as round-2')
    .option('--later', 'with --round, what was edited after its report or its cancellation');

function parseScope({ round, later }: ScopeOptions): DiffScope {
  if (later && round === undefined) throw new AppError('INVALID_INPUT', '--later needs --round.');
  return { round, part: later ? 'later' : 'round' };
}

const lineColors = { '+': 'green', '-': 'red', '@': 'cyan', d: 'bold' } as const;

function formatDiff({ files }: Diff): string {
  const patch = files.map((file) => markInvisibleCharacters(file.patch)).join('');
  return sanitizeText(patch).replace(/^[-+@d].*/gm, (line) =>
    applyStyle(lineColors[line[0] as keyof typeof lineColors], line),
  );
}

/** The bytes for `git apply`. */
function joinExactPatches({ files }: Diff): Buffer {
  const patches = files
    .filter(hasExactPatch)
    .map(({ patch, patchBase64 }) => (patchBase64 ? Buffer.from(patchBase64, 'base64') : Buffer.from(patch)));
  return Buffer.concat(patches);
}

/** `src/a.ts:12` or `src/a.ts:12-14`. */
function parseLineRange(lineRange: string) {
  const [, path, first, last = first] = /^(?:\.\/)?(.+):([1-9]\d*)(?:-(\d+))?$/s.exec(lineRange.trim()) ?? [];
  if (!path)
    throw new AppError('INVALID_INPUT', `"${lineRange}" is not a line range such as src/a.ts:12 or src/a.ts:12-14.`);
  return { path, first: Number(first), last: Number(last) };
}

function printFeedback(id: string, feedback: Feedback): void {
  printResult(feedback, () => sanitizeText(feedback.message) || 'There are no unsent comments.');
  if (feedback.message && !isJsonOutput)
    console.error(`\nThis is not sent yet: \`tandem task comments ${id} --send\`.`);
}

export function addReviewCommands(task: Command): void {
  withExamples(withScope(task.command('diff <id>')), 'tandem task diff 3fa --round round-2')
    .description("print a Task's changes as a patch")
    .action(async (id: string, options: ScopeOptions) => {
      const diff = await api('diffGet', { id, ...parseScope(options) });
      if (isJsonOutput) return console.log(JSON.stringify(diff));

      process.stdout.write(process.stdout.isTTY ? formatDiff(diff) : joinExactPatches(diff));
      for (const note of listDiffNotes(diff)) console.error(sanitizeText(note));
      const omissions = listOmissions(diff);
      if (omissions.length === 0) return;
      console.error(sanitizeText([...omissions, 'The patch is incomplete.'].join('\n')));
      process.exitCode = 1;
    });

  withExamples(
    withScope(task.command('comment <id> <place> <text>')),
    'tandem task comment 3fa src/limit.ts:12-14 "Use a constant here."',
  )
    .description("comment on lines of the diff; the path is from the repository's root")
    .option('--old', 'the lines are numbered as before the change')
    .action(async (id: string, lineRange: string, text: string, options: ScopeOptions & { old?: boolean }) => {
      const { path, first, last } = parseLineRange(lineRange);
      const side = options.old ? 'old' : 'new';
      const request = { id, path, ...parseScope(options) };

      const code = getQuotedLines((await api('diffFile', request)).patch, side, first, last);
      if (!code) throw new AppError('INVALID_INPUT', `The diff does not show all of ${lineRange}.`);
      printFeedback(id, await api('commentAdd', { ...request, side, line: first, code, text }));
    });

  task
    .command('comments <id>')
    .description('print the message that the unsent comments make')
    .option('--send', 'send it to the planner')
    .option('--drop <number>', 'delete the comment with this number in the message')
    .action(async (id: string, { send, drop }: { send?: boolean; drop?: string }) => {
      let feedback = await api('commentList', { id });
      if (drop !== undefined) {
        const comment = feedback.comments[Number(drop) - 1];
        if (!comment) throw new AppError('COMMENT_NOT_FOUND');
        feedback = await api('commentDelete', { id, comment: String(comment.id) });
      }
      if (send) printTask(await api('commentSend', { id, message: feedback.message }));
      else printFeedback(id, feedback);
    });
}
