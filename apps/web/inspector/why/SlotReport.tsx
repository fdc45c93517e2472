import { RefreshCw } from 'lucide-react';
import type { SlotName } from '#machines/vocabulary';
import type { Slot, Task } from '#protocol/task';
import { useApiQuery, useOperation } from '../../api/queries.ts';
import { useCommonMessages } from '../../i18n/messages.ts';
import { MarkReady } from '../../task/MarkReady.tsx';
import { Badge } from '../../ui/Badge.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { activityStyles, slotStyles } from '../../ui/statusStyles.ts';
import { ErrorNotice } from '../../ui/Notice.tsx';
import type { Navigate } from '../location.ts';
import { useMessages } from '../messages.ts';
import { ScreenEvidence } from './ScreenEvidence.tsx';
import { Waterfall } from './Waterfall.tsx';

interface SlotReportProps {
  task: Task;
  name: SlotName;
  slot: Slot;
  navigate: Navigate;
}

export function SlotReport({ task, name, slot, navigate }: SlotReportProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const request = { id: task.id, slot: name };
  const evidence = useApiQuery('slotEvidence', request, { refreshOn: ['task'] });
  const startup = useApiQuery('slotStartup', request, { refreshOn: ['task'] });
  const continueStartup = useOperation('workspaceTaskContinue');

  const title = `${slot.label} · ${tCommon(`slot.${name}`)}`;
  const activity = slot.state === 'READY' ? slot.activity : null;
  const isStarting = slot.activity !== null && slot.state !== 'READY';

  return (
    <section className="inspector-slot">
      <header className="row">
        <h3 className="truncate">{title}</h3>
        <Badge {...(activity ? activityStyles[activity] : slotStyles[slot.state])}>
          {tCommon(activity ? `activity.${activity}` : `slotState.${slot.state}`)}
        </Badge>
        <div className="row">
          {isStarting && task.actions.continue.allowed && (
            <Button
              size="small"
              busy={continueStartup.isPending}
              onClick={() => continueStartup.mutate({ id: task.id })}
            >
              {tCommon('action.continue')}
            </Button>
          )}
          <MarkReady task={task} slot={name} />
          {slot.activity !== null && (
            <IconButton
              size="small"
              icon={RefreshCw}
              label={t('screen.refresh')}
              onClick={() => void evidence.refetch()}
            />
          )}
        </div>
      </header>
      <ErrorNotice error={evidence.error ?? startup.error} />
      {evidence.data && <ScreenEvidence slot={slot} evidence={evidence.data} />}
      {startup.data && slot.sessionId && (
        <Waterfall
          startup={startup.data}
          onSelect={(sequence) => navigate({ view: 'charts', actor: `slot:${name}`, sequence, detail: 'log' })}
        />
      )}
    </section>
  );
}
