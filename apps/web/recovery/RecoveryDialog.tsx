import { useSelector } from '@xstate/react';
import { useEffect } from 'react';
import { useRoute } from 'wouter';
import { startNewTask } from '../creation/startNewTask.tsx';
import { useBlockerMessage } from '../i18n/catalog-messages.ts';
import { useRouteEntities } from '../shell/useRouteEntities.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { TextField } from '../ui/Field.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { Notice, ErrorNotice } from '../ui/Notice.tsx';
import { recovery } from './recovery.ts';
import { useMessages } from './messages.ts';

const ConversationPicker = createLazyComponent(
  async () => (await import('../conversations/ConversationPicker.tsx')).ConversationPicker,
);

const dismissDialog = () => recovery.send({ type: 'dismiss' });

export function RecoveryDialog() {
  const { task } = useRouteEntities();
  const t = useMessages();
  const formatBlocker = useBlockerMessage();
  const snapshot = useSelector(recovery, (current) => current);
  const { conversation, reason } = snapshot.context;
  const id = useRoute('/tasks/:id')[1]?.id;

  useEffect(() => recovery.send({ type: 'navigated', task: id }), [id]);

  if (!snapshot.matches('dialog') || task?.id !== snapshot.context.task) return null;

  const saved = task.conversation.id !== null;
  const resuming = snapshot.matches({ dialog: 'resuming' });
  const restarting = snapshot.matches({ dialog: 'restarting' });

  const error =
    reason &&
    ('error' in reason ? (
      <ErrorNotice error={reason.error} />
    ) : (
      <Notice tone="danger">
        {formatBlocker(task, reason.blocker).reason} {formatBlocker(task, reason.blocker).detail ?? t('seeTerminal')}
      </Notice>
    ));

  const freshStart = task.actions.restart.allowed ? (
    <Button busy={restarting} disabled={resuming} onClick={() => recovery.send({ type: 'startFresh' })}>
      {t('startFresh')}
    </Button>
  ) : (
    <Button
      onClick={() => {
        dismissDialog();
        startNewTask(task.projectId);
      }}
    >
      {t('newTask')}
    </Button>
  );

  return (
    <Dialog
      title={t(saved ? 'notResumed' : 'title')}
      description={t(saved ? 'stillSaved' : 'noneSaved')}
      onClose={dismissDialog}
      onSubmit={() => recovery.send({ type: 'resume' })}
      error={error}
      actions={
        <>
          {freshStart}
          <Button type="submit" variant="primary" busy={resuming} disabled={restarting || conversation.trim() === ''}>
            {t('resume')}
          </Button>
        </>
      }
    >
      {!saved && (
        <ConversationPicker
          project={task.projectId}
          task={task.id}
          agent={task.slots.planner?.agent}
          value={conversation}
          onChange={(chosen) => recovery.send({ type: 'edit', conversation: chosen?.id ?? '' })}
        />
      )}
      <TextField
        mono
        data-autofocus
        label={t('uuid')}
        hint={t('whereToFind')}
        placeholder="xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
        value={conversation}
        onChange={(text) => recovery.send({ type: 'edit', conversation: text })}
      />
    </Dialog>
  );
}
