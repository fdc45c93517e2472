import { useSelector } from '@xstate/react';
import { Play } from 'lucide-react';
import { navigate } from 'wouter/use-browser-location';
import type { BlockerView, Task } from '#protocol/task';
import { getReopenLabelKey, useCommonMessages } from '../i18n/messages.ts';
import { recovery } from '../recovery/recovery.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { focusTerminal } from '../shell/view.ts';
import { Button } from '../ui/Button.tsx';
import { performAction } from './actions.tsx';
import { DeliveryButton } from './Deliveries.tsx';
import { MarkReady } from './MarkReady.tsx';

export const isFirstLaunchFailure = ({ code }: BlockerView): boolean =>
  code === 'plannerExitedUnbound' || code === 'launchFailed';

export function Reopen({ task }: { task: Task }) {
  const tCommon = useCommonMessages();
  const busy = useSelector(recovery, (snapshot) => snapshot.matches('reopening') && snapshot.context.task === task.id);

  return (
    <Button variant="primary" size="small" icon={Play} busy={busy} onClick={() => performAction(task, 'reopen')}>
      {tCommon(getReopenLabelKey(task))}
    </Button>
  );
}

/** The button for a blocker's remedy, if it has one and the chart allows it. */
export function Remedy({ task, blocker, primary = false }: { task: Task; blocker: BlockerView; primary?: boolean }) {
  const tCommon = useCommonMessages();
  const { remedy, slot } = blocker;
  if (remedy === null) return null;

  const variant = primary ? 'primary' : 'secondary';
  const renderButton = (onClick: () => void) => (
    <Button variant={variant} size="small" onClick={onClick}>
      {tCommon(`action.${remedy}`)}
    </Button>
  );

  switch (remedy) {
    case 'reopen':
      return task.recovery && <Reopen task={task} />;
    case 'openTerminal':
      return renderButton(() => focusTerminal(slot ?? 'planner'));
    case 'openSubtask':
      return renderButton(() => navigate(getTaskRoute(blocker.subtask ?? task.id)));
    case 'markReady':
      return slot && <MarkReady task={task} slot={slot} variant={variant} />;
    case 'sendNow':
    case 'resend': {
      const delivery = task.deliveries.find(({ id }) => id === blocker.delivery);
      return (
        delivery && (
          <>
            <DeliveryButton task={task} delivery={delivery} action={remedy} />
            {blocker.code === 'messageUnsent' && <DeliveryButton task={task} delivery={delivery} action="withdraw" />}
          </>
        )
      );
    }
    case 'replaceExecutor':
      return (
        <>
          {task.actions.replaceExecutor.allowed && renderButton(() => performAction(task, remedy))}
          {task.limit && <Remedy task={task} blocker={{ ...blocker, remedy: 'retry' }} />}
        </>
      );
    default:
      return task.actions[remedy].allowed && renderButton(() => performAction(task, remedy));
  }
}
