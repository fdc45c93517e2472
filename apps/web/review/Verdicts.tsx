import { Check, CircleSlash, RotateCcw } from 'lucide-react';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { TextArea } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { LongText } from '../ui/LongText.tsx';
import { Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';
import { useNoteDraft } from './UnsentNotes.tsx';

/** Covers the rounds that the planner can open while a note is being written. */
const RECENT_ROUND_COUNT = 20;

export type Decision = 'approve' | 'requestChanges' | 'cancel';

/** The verdict buttons that the chart allows for the current round. */
export function Verdicts({ task, round }: { task: Task; round: string }) {
  const tCommon = useCommonMessages();
  const decide = (decision: Decision) => showDialog(<DecisionDialog id={task.id} round={round} decision={decision} />);
  const { approve, requestChanges, cancel } = task.actions;

  return (
    <div className="review-actions grow row">
      {cancel.allowed && !approve.allowed && (
        <Button size="small" icon={CircleSlash} onClick={() => decide('cancel')}>
          {tCommon('action.cancel')}
        </Button>
      )}
      {cancel.allowed && approve.allowed && (
        <IconButton size="small" icon={CircleSlash} label={tCommon('action.cancel')} onClick={() => decide('cancel')} />
      )}
      {requestChanges.allowed && (
        <Button size="small" icon={RotateCcw} onClick={() => decide('requestChanges')}>
          {tCommon('action.requestChanges')}
        </Button>
      )}
      {approve.allowed && (
        <Button size="small" variant="primary" icon={Check} onClick={() => decide('approve')}>
          {tCommon('action.approve')}
        </Button>
      )}
    </div>
  );
}

const statusByDecision = { approve: 'APPROVED', requestChanges: 'CHANGES_REQUESTED', cancel: 'CANCELLED' } as const;

/** The round's verdict, if it has received one that differs from `decision`. */
function useConflictingVerdict(id: string, round: string, decision: Decision) {
  const { data } = useApiQuery('roundList', { id, limit: RECENT_ROUND_COUNT }, { refreshOn: ['timeline'] });
  const verdict = data?.items.find((each) => each.id === round)?.verdict;
  const status = Object.values(statusByDecision).find((each) => each === verdict?.status);
  return verdict && status && status !== statusByDecision[decision] ? { ...verdict, status } : undefined;
}

export function DecisionDialog({ id, round, decision }: { id: string; round: string; decision: Decision }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const draft = useNoteDraft({ id, round });
  const summary = draft.text;
  const conflict = useConflictingVerdict(id, round, decision);

  function submit() {
    if (conflict) return draft.sendAsMessage();
    if (decision === 'cancel') return api('roundCancel', { id, round, summary });
    const verdict = decision === 'approve' ? 'approved' : 'changes-requested';
    return api('roundReview', { id, round, summary, verdict });
  }

  return (
    <FormDialog
      title={tCommon(`action.${decision}`)}
      description={t(conflict ? 'rounds.noteStillSent' : decision === 'cancel' ? 'rounds.toldCancel' : 'rounds.told')}
      action={conflict ? t('rounds.sendNote') : tCommon(`action.${decision}`)}
      disabled={conflict && summary.trim() === ''}
      submit={() => submit().then(() => draft.discard())}
    >
      <TextArea label={t('rounds.note')} rows={4} value={summary} onChange={draft.edit} />
      {conflict && (
        <Notice tone="warning">
          <strong role="alert">
            {t(`rounds.decided.${conflict.status}`, { round, by: tCommon(`party.${conflict.by}`) })}
          </strong>
          {conflict.summary && <LongText text={conflict.summary} />}
        </Notice>
      )}
    </FormDialog>
  );
}
