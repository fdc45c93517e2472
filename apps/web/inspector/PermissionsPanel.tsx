/** The permission of each action, and the guard that rejects or ignores it. */
import { Ban, Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { charts } from 'virtual:charts';
import type { ActorId } from '#machines/outputs';
import type { ActionName } from '#machines/user-actions';
import { slotsByMode } from '#machines/vocabulary';
import { AppError } from '#protocol/errors';
import type { Permission, Task } from '#protocol/task';
import { useApiQuery } from '../api/queries.ts';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { getReopenLabelKey, useCommonMessages } from '../i18n/messages.ts';
import { performAction } from '../task/actions.tsx';
import { DeliveryButton } from '../task/Deliveries.tsx';
import { MarkReady } from '../task/MarkReady.tsx';
import { Mark } from '../ui/Badge.tsx';
import { Button } from '../ui/Button.tsx';
import type { Navigate } from './location.ts';
import { useMessages } from './messages.ts';

interface PermissionEntry {
  /** The event that the action sends to the charts. */
  event: string;
  name: string;
  /** The slot or delivery that the action applies to. */
  targetLabel?: string;
  permission: Permission;
  button?: ReactNode;
  delivery?: string;
}

const getGuardName = (permission: Permission) => (permission.allowed ? permission.repeat : permission.guard);

function findGuardActor({ event, delivery }: PermissionEntry, guard: string): ActorId {
  const isTaskGuard = charts.task.transitions.some((each) => each.rule && each.event === event && each.guard === guard);
  if (isTaskGuard) return 'task';
  return delivery ? `delivery:${delivery}` : 'round';
}

function PermissionRow({ entry, navigate }: { entry: PermissionEntry; navigate: Navigate }) {
  const t = useMessages();
  const formatError = useErrorMessage();
  const { event, name, targetLabel, permission, button } = entry;
  const guard = getGuardName(permission);

  function formatReason(): string {
    if (permission.allowed) return t('actions.repeat');
    // For these guards, the catalog's message refers to a request, and none was made here.
    if (guard === 'namesAnotherRound' || guard === 'namedSlotIsReady' || guard === 'callerIsStale')
      return t(`actions.${guard}`);
    return formatError(new AppError(permission.code));
  }

  return (
    <li>
      <Mark
        tone={guard ? 'neutral' : 'success'}
        icon={permission.allowed ? Check : Ban}
        label={t(permission.allowed ? 'actions.allowed' : 'actions.refused')}
      />
      <span className="row">
        {(!guard && button) || name}
        {targetLabel && <span className="muted">{targetLabel}</span>}
      </span>
      {guard && (
        <>
          <button
            type="button"
            className="inspector-link mono"
            title={t('actions.showRule')}
            onClick={() =>
              navigate({
                view: 'charts',
                actor: findGuardActor(entry, guard),
                sequence: undefined,
                detail: 'rules',
                rule: { event, guard },
              })
            }
          >
            [{guard}]
          </button>
          <p className="hint">{formatReason()}</p>
        </>
      )}
    </li>
  );
}

function PermissionList({
  title,
  entries,
  navigate,
}: {
  title: string;
  entries: PermissionEntry[];
  navigate: Navigate;
}) {
  if (entries.length === 0) return null;
  const getRank = ({ permission }: PermissionEntry) => (!permission.allowed ? 2 : permission.repeat ? 1 : 0);
  const allowedFirst = entries.toSorted((left, right) => getRank(left) - getRank(right));

  return (
    <section className="inspector-part" aria-label={title}>
      <h3>{title}</h3>
      <ul className="inspector-answers">
        {allowedFirst.map((entry) => (
          <PermissionRow key={`${entry.name} ${entry.targetLabel}`} entry={entry} navigate={navigate} />
        ))}
      </ul>
    </section>
  );
}

export function PermissionsPanel({ task, navigate }: { task: Task; navigate: Navigate }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const { data } = useApiQuery('workspaceTaskInspect', { id: task.id }, { refreshOn: ['task'] });

  const actionNames = Object.keys(task.actions) as ActionName[];
  const taskEntries = actionNames.map((action): PermissionEntry => {
    const name = tCommon(action === 'reopen' ? getReopenLabelKey(task) : `action.${action}`);
    const event = action === 'approve' || action === 'requestChanges' ? 'review' : action;
    const button = (
      <Button size="small" onClick={() => performAction(task, action)}>
        {name}
      </Button>
    );
    // Reopen is rejected without a UUID, but its button opens the dialog that asks for one.
    const needsUuid = action === 'reopen' && task.recovery === 'askForConversation';
    return { event, name, permission: needsUuid ? { allowed: true } : task.actions[action], button };
  });

  const slotEntries = slotsByMode[task.mode].flatMap((slot): PermissionEntry[] => {
    const permission = task.slots[slot]?.markReady;
    const names = { event: 'markReady', name: tCommon('action.markReady'), targetLabel: tCommon(`slot.${slot}`) };
    return permission ? [{ ...names, permission, button: <MarkReady task={task} slot={slot} /> }] : [];
  });

  const deliveryEntries = task.deliveries
    .filter(({ waitsFor }) => waitsFor)
    .flatMap((delivery) =>
      (['sendNow', 'withdraw', 'resend'] as const).map((action): PermissionEntry => ({
        event: action,
        name: tCommon(`action.${action}`),
        targetLabel: `${tCommon(`deliveryKind.${delivery.kind}`)} ${delivery.id}`,
        permission: delivery.actions[action],
        button: <DeliveryButton task={task} delivery={delivery} action={action} />,
        delivery: delivery.id,
      })),
    );

  const toolEntries = (data?.tools ?? []).map(({ slot, tool, permission }) => ({
    event: tool,
    name: tool,
    targetLabel: tCommon(`slot.${slot}`),
    permission,
  }));

  return (
    <div className="inspector-page inspector-columns">
      <PermissionList title={t('actions.task')} entries={taskEntries} navigate={navigate} />
      <div className="stack">
        <PermissionList title={t('actions.terminals')} entries={slotEntries} navigate={navigate} />
        <PermissionList title={t('actions.deliveries')} entries={deliveryEntries} navigate={navigate} />
        <PermissionList title={t('actions.agents')} entries={toolEntries} navigate={navigate} />
      </div>
    </div>
  );
}
