/** The forms that open under a row. Each shares its draft with the same form on the Task's page. */
import { Send } from 'lucide-react';
import { useMutation } from '@tanstack/react-query';
import { use, useEffect, useRef, type ReactNode } from 'react';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useWorkspace } from '../api/workspace.ts';
import { OfflineContext } from '../connection/offline.ts';
import { Instruction } from '../exchange/Instruction.tsx';
import { useMessages as useExchangeMessages } from '../exchange/messages.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { createEditorKeyHandler } from '../review/editingKeys.ts';
import { useNoteDraft } from '../review/UnsentNotes.tsx';
import { Button } from '../ui/Button.tsx';
import { Loading } from '../ui/EmptyState.tsx';
import { TextArea } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useDraft } from '../ui/useDraft.ts';
import { useMessages } from './messages.ts';
import { closeForm, getRowId, type RowForm } from './openForm.ts';
import { focusRow, getAdjacentTaskId } from './rowFocus.ts';

export const useReplyDraft = (taskId: string) => useDraft(`message to ${taskId}`);

export const useAnswerDraft = (id: string, round: string, questionNumber: number) =>
  useNoteDraft({ id, round, field: `answer-${questionNumber}` });

function cancelForm(rowId: string) {
  closeForm(rowId);
  focusRow(rowId);
}

/** Closes the form, and focuses `nextRowId` unless the user has moved the focus meanwhile. */
function completeForm(rowId: string, nextRowId: string) {
  const { activeElement, body } = document;
  if (activeElement === body || activeElement?.closest('.inbox-form')) focusRow(nextRowId);
  closeForm(rowId);
}

const submitOpenForm = () => document.querySelector<HTMLElement>('.inbox-form [type="submit"]')?.click();

/** Focuses the text area in `children`. Ctrl+Enter presses their submit button, and Escape closes them. */
function FormContainer({ rowId, children }: { rowId: string; children: ReactNode }) {
  const container = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const field = container.current?.querySelector('textarea');
    if (document.querySelector('[role="dialog"]')) return;
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  }, []);

  return (
    <div
      ref={container}
      className="inbox-form"
      onKeyDown={createEditorKeyHandler(submitOpenForm, () => cancelForm(rowId))}
    >
      {children}
    </div>
  );
}

interface TextFormProps {
  rowId: string;
  /** The whole text that the user responds to. */
  quote: string | null;
  label: string;
  hint?: string;
  draft: ReturnType<typeof useDraft>;
  send: (text: string) => Promise<unknown>;
}

function TextForm({ rowId, quote, label, hint, draft, send }: TextFormProps) {
  const t = useMessages();
  const isOffline = use(OfflineContext);
  // The push that moves the row can precede the response, so what follows `send` does not depend on this component.
  const request = useMutation({
    async mutationFn(text: string) {
      const nextRowId = getAdjacentTaskId(rowId);
      await send(text);
      draft.discard();
      completeForm(rowId, nextRowId);
    },
  });

  return (
    <FormContainer rowId={rowId}>
      {quote && (
        <p className="prose excerpt" tabIndex={0}>
          {quote.trim()}
        </p>
      )}
      <form
        className="field"
        onSubmit={(event) => {
          event.preventDefault();
          request.mutate(draft.text);
        }}
      >
        <TextArea label={label} hint={hint} value={draft.text} onChange={draft.edit} />
        <ErrorNotice error={request.error} />
        <div className="row">
          <Button
            type="submit"
            variant="primary"
            size="small"
            icon={Send}
            busy={request.isPending}
            disabled={isOffline || !draft.text.trim()}
          >
            {t('send')}
          </Button>
          <Button variant="ghost" size="small" onClick={() => cancelForm(rowId)}>
            {t('later')}
          </Button>
        </div>
      </form>
    </FormContainer>
  );
}

function ReplyForm({ task }: { task: Task }) {
  const tCommon = useCommonMessages();
  return (
    <TextForm
      rowId={getRowId(task)}
      quote={task.result?.summary ?? task.lastMessage}
      label={tCommon('action.say', {}, task.planner)}
      draft={useReplyDraft(task.id)}
      send={(text) => api('workspaceTaskSay', { id: task.id, text })}
    />
  );
}

function AnswerForm({ task, form }: { task: Task; form: Extract<RowForm, { type: 'answer' }> }) {
  const tExchange = useExchangeMessages();
  const { round, questionNumber, question } = form;
  const current = task.round?.id === round ? task.round : undefined;
  const isWithExecutor = (current?.status === 'SENT' || current?.status === 'WORKING') && !current.interrupted;
  const isOpen = current?.question !== null && current?.questionCount === questionNumber;

  return (
    <TextForm
      rowId={getRowId(task)}
      quote={question}
      label={tExchange('yourAnswer')}
      hint={tExchange(!isWithExecutor ? 'lateHint' : isOpen ? 'answerHint' : 'overrideHint', {}, task.planner)}
      draft={useAnswerDraft(task.id, round, questionNumber)}
      send={(text) => api('roundAnswer', { id: task.id, round, question: questionNumber, text })}
    />
  );
}

function ApprovalForm({ task }: { task: Task }) {
  const rowId = getRowId(task);
  const isAwaited = Boolean(task.round?.awaitsApproval);
  const { data, error } = useApiQuery(
    'roundList',
    { id: task.id, limit: 1 },
    { phase: task.round?.id, enabled: isAwaited },
  );
  const round = data?.items[0];

  useEffect(() => {
    if (!isAwaited) completeForm(rowId, rowId);
  }, [isAwaited, rowId]);

  if (!isAwaited) return null;
  if (!round) return <div className="inbox-form">{error ? <ErrorNotice error={error} /> : <Loading />}</div>;
  return (
    <FormContainer rowId={getRowId(task)}>
      <Instruction task={task} round={round} fallbackText="" />
    </FormContainer>
  );
}

export function RowFormView({ taskId, form }: { taskId: string; form: RowForm }) {
  const task = useWorkspace(({ tasks }) => tasks.get(taskId));
  if (!task) return null;
  if (form.type === 'answer') return <AnswerForm task={task} form={form} />;
  return form.type === 'reply' ? <ReplyForm task={task} /> : <ApprovalForm task={task} />;
}
