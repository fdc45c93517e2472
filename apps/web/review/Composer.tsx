import { useEffect, useRef, useState } from 'react';
import { getQuotedLines } from '#shared/diff/patch';
import { MAX_COMMENT_LINES } from '#protocol/limits';
import type { Task } from '#protocol/task';
import { useOperation } from '../api/queries.ts';
import { Button } from '../ui/Button.tsx';
import { Select, TextField } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages as useUiMessages } from '../ui/messages.ts';
import { updateDraft, discardDraft, useDraftText, setDraftText, type Draft } from './drafts.ts';
import { createEditorKeyHandler } from './editingKeys.ts';
import { refreshComments } from './feedback.ts';
import { useMessages } from './messages.ts';

const focused = new WeakSet<Draft['opening']>();

/** Writes a comment. Its lines can be chosen in the diff, or by number from the keyboard. */
export function Composer({ task, draft }: { task: Task; draft: Draft }) {
  const t = useMessages();
  const tUi = useUiMessages();
  const add = useOperation('commentAdd', { inline: true });
  const text = useDraftText(task.id);
  const field = useRef<HTMLTextAreaElement>(null);
  const [opener] = useState(document.activeElement);
  // A draft that is remounted by a switch of Task or tab does not take the focus.
  useEffect(() => {
    if (!focused.has(draft.opening)) field.current?.focus();
    focused.add(draft.opening);
  }, [draft.opening]);

  const { scope, path, side, first, last } = draft;
  const code = last - first < MAX_COMMENT_LINES ? getQuotedLines(draft.patch, side, first, last) : null;

  function close() {
    discardDraft(task.id);
    // `opener` can be a row of the file list, which is above the diff.
    if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }

  function save() {
    if (!code || !text.trim() || add.isPending) return;
    // Not `onSuccess`, which is skipped after a switch of tab or Task: the saved comment would come back as a draft.
    void add
      .mutateAsync({ id: task.id, ...scope, path, side, line: first, code, text })
      .then(close, () => {})
      .finally(refreshComments);
  }

  return (
    <section
      className="review-composer"
      aria-label={t('comments.add', { path })}
      onKeyDown={createEditorKeyHandler(save, close)}
    >
      <h3 className="truncate mono">{path}</h3>
      <div className="review-lines">
        <TextField
          label={t('comments.from')}
          type="number"
          value={first || ''}
          onChange={(line) =>
            updateDraft(task.id, { ...draft, first: Number(line), last: first === last ? Number(line) : last })
          }
        />
        <TextField
          label={t('comments.to')}
          type="number"
          value={last || ''}
          onChange={(line) => updateDraft(task.id, { ...draft, last: Number(line) })}
        />
        <Select
          label={t('comments.side')}
          value={side}
          onChange={(chosen) => updateDraft(task.id, { ...draft, side: chosen === 'old' ? 'old' : 'new' })}
        >
          <option value="new">{t('comments.new')}</option>
          <option value="old">{t('comments.old')}</option>
        </Select>
      </div>
      {code ? (
        <pre className="review-quote truncate">{code.length > 1 ? `${code[0]} …` : code[0]}</pre>
      ) : (
        <p className="hint toned" data-tone="warning" role="status">
          {t('comments.notShown', { count: MAX_COMMENT_LINES })}
        </p>
      )}
      <textarea
        ref={field}
        className="input"
        rows={3}
        aria-label={t('comments.text')}
        placeholder={t('comments.placeholder')}
        readOnly={add.isPending}
        value={text}
        onChange={({ target }) => setDraftText(task.id, target.value)}
      />
      <ErrorNotice error={add.error} />
      <div className="review-actions row">
        <Button onClick={close}>{tUi('cancel')}</Button>
        <Button variant="primary" busy={add.isPending} disabled={!code || !text.trim()} onClick={save}>
          {t('comments.save')}
        </Button>
      </div>
    </section>
  );
}
