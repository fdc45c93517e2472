/** Adds, edits and locates the user's line comments, and sends them to the planner as one message. */
import { isDeepStrictEqual } from 'node:util';
import { getPermission } from '#machines/selectors/permissions';
import { buildFeedbackMessage } from '#shared/prompts/feedback-message';
import { MAX_INSTRUCTION_BYTES } from '#protocol/limits';
import { getLinesOfSide, getQuotedLines } from '#shared/diff/patch';
import { AppError } from '#protocol/errors';
import type { Comment, Diff, Feedback, NewComment } from '#protocol/review';
import type { Database } from '../database/database.ts';
import type { StoredTask } from '../database/task-repository.ts';
import { createText } from '../database/text-repository.ts';
import type { DiffService } from '../diffs/service.ts';
import type { WatchService } from '../diffs/watch-service.ts';
import type { RoundService } from '../rounds/service.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { SettingsService } from '../settings/service.ts';
import { getTaskPaths } from '../storage/task-paths.ts';
import { createAnchor, locateComment, type Anchor } from './anchor.ts';
import { readFileLines, truncateLine } from './feedback.ts';
import type { StoredComment, CommentRepository } from './repository.ts';

/** The limit on unsent comments per Task, which is more than a model handles in one turn. */
const MAX_COMMENTS = 100;

interface Dependencies {
  dataDirectory: string;
  database: Database;
  repository: CommentRepository;
  runtime: Runtime;
  settings: SettingsService;
  rounds: RoundService;
  diffs: DiffService;
  watchers: WatchService;
  notifyFilesChanged: (task: string) => void;
}

export class CommentService {
  readonly #dependencies: Dependencies;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async getFeedback(task: StoredTask): Promise<Feedback> {
    const { dataDirectory, repository, watchers, settings } = this.#dependencies;
    const stored = repository.list(task.id);
    const read = () => this.#locateComments(task, stored);
    const canChange = stored.length > 0 && !task.derived.worktreeRemoved;
    const comments = await (canChange ? watchers.readAndWatch(getTaskPaths(dataDirectory, task), read) : read());
    const { language } = settings.readOrLast();
    return { comments, message: buildFeedbackMessage(comments, language), language };
  }

  async add(task: StoredTask, comment: NewComment): Promise<void> {
    const permission = getPermission(task.system, { type: 'comment' }, task.derived);
    if (!permission.allowed) throw new AppError(permission.code);
    const round = comment.round === undefined ? undefined : this.#dependencies.rounds.resolve(task, comment.round);
    const isAfterCancellation = round && comment.part === 'later' && round.report?.status !== 'DONE';
    const quoted = { ...comment, round: round?.id, code: comment.code.map(truncateLine) };
    const anchor = comment.side === 'new' ? await this.#createAnchor(task, quoted) : undefined;
    if (this.#dependencies.repository.list(task.id).length >= MAX_COMMENTS) {
      throw new AppError('COMMENTS_FULL', `${MAX_COMMENTS} comments are waiting to be sent.`);
    }
    this.#saveComment(task, { ...quoted, anchor, ...(isAfterCancellation && { isAfterCancellation }) });
  }

  edit(task: StoredTask, id: string, text: string): void {
    this.#saveComment(task, { ...this.#getComment(task, id), text });
  }

  delete(task: StoredTask, id: string): void {
    const { database, repository, notifyFilesChanged } = this.#dependencies;
    database.transaction(() => repository.delete(this.#getComment(task, id).id));
    notifyFilesChanged(task.id);
  }

  /** Deletes the comments in the transaction that queues their message, so they are sent exactly once. */
  async send(task: StoredTask, confirmedMessage: string): Promise<StoredTask> {
    const { repository, runtime, notifyFilesChanged } = this.#dependencies;
    const stored = repository.list(task.id);
    if (stored.length === 0) throw new AppError('COMMENT_NOT_FOUND', 'There is no comment to send.');
    if ((await this.getFeedback(task)).message !== confirmedMessage) throw new AppError('COMMENTS_CHANGED');

    const text = createText(confirmedMessage);
    const change = await runtime.executeCommand(task.id, {
      event() {
        if (!isDeepStrictEqual(repository.list(task.id), stored)) throw new AppError('COMMENTS_CHANGED');
        return { type: 'say', text: text.id };
      },
      text,
      onAccepted() {
        for (const { id } of stored) repository.delete(id);
      },
    });
    notifyFilesChanged(task.id);
    return change.task;
  }

  /** Creates the anchor from the file, or from the round's patch if the file has changed since the comment's round. */
  async #createAnchor(task: StoredTask, comment: NewComment): Promise<Anchor | undefined> {
    const fileLines = await readFileLines(task.metadata.cwd, comment.path);
    const diff =
      comment.round === undefined ? null : await this.#dependencies.diffs.getDiff(task, comment).catch(() => null);
    const patch = diff?.files.find(({ path }) => path === comment.path)?.patch ?? '';
    const patchLines: (string | undefined)[] = [];
    for (const [line, text] of getLinesOfSide(patch, 'new')) patchLines[line - 1] = truncateLine(text);
    return createAnchor(patchLines.every((text, index) => text === fileLines[index]) ? fileLines : patchLines, comment);
  }

  #getComment(task: StoredTask, id: string): StoredComment {
    const comment = this.#dependencies.repository
      .list(task.id)
      .find((storedComment) => storedComment.id === Number(id));
    if (!comment) throw new AppError('COMMENT_NOT_FOUND');
    return comment;
  }

  #saveComment(task: StoredTask, comment: NewComment & Partial<StoredComment>): void {
    const { database, repository, notifyFilesChanged } = this.#dependencies;
    database.transaction(() => {
      repository.save(task.id, comment);
      // The message is longest when every comment is marked as out of date.
      const outdatedComments = repository
        .list(task.id)
        .map((storedComment) => ({ ...storedComment, currentLine: null }));
      if (Buffer.byteLength(buildFeedbackMessage(outdatedComments, 'en')) > MAX_INSTRUCTION_BYTES) {
        throw new AppError('COMMENTS_FULL', `The message would be longer than ${MAX_INSTRUCTION_BYTES / 1024} KiB.`);
      }
    });
    notifyFilesChanged(task.id);
  }

  async #locateComments(task: StoredTask, stored: StoredComment[]): Promise<Comment[]> {
    const files = new Map<string, string[]>();
    let diff: Diff | null | undefined;
    const comments: Comment[] = [];

    for (const { anchor, ...comment } of stored) {
      const { path, line, code } = comment;
      let currentLine: number | null = line;

      if (comment.side === 'new') {
        const lines = files.get(path) ?? (await readFileLines(task.metadata.cwd, path));
        files.set(path, lines);
        currentLine = locateComment(lines, comment, anchor);
      } else if (comment.round === undefined) {
        // Removed lines exist only in the diff. The comment is outdated if the current diff no longer contains them.
        diff ??= await this.#dependencies.diffs.getDiff(task, comment).catch(() => null);
        const patch = diff?.files.find((file) => file.path === path)?.patch ?? '';
        const quotedLines = getQuotedLines(patch, 'old', line, line + code.length - 1)?.map(truncateLine);
        if (!isDeepStrictEqual(quotedLines, code)) currentLine = null;
      }
      comments.push({ ...comment, currentLine });
    }
    return comments;
  }
}
