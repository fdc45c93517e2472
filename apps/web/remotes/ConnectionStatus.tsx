import { RotateCw } from 'lucide-react';
import { AppError } from '#protocol/errors';
import type { Machine } from '#protocol/machine';
import { useOperation } from '../api/queries.ts';
import { Button } from '../ui/Button.tsx';
import { Time } from '../ui/Time.tsx';
import { MachineError } from './MachineError.tsx';
import { useMessages } from './messages.ts';

/** The cause, the last contact and the current connection attempt of an unreachable `machine`. */
export function ConnectionStatus({ machine: { name, error, step, lastContactAt } }: { machine: Machine }) {
  const t = useMessages();
  // A failure arrives in `machine.error`.
  const reconnect = useOperation('machineReconnect', { inline: true });

  return (
    <div className="connection-status stack">
      {error && <MachineError tone="warning" error={new AppError(error.code, error.detail)} />}
      <div className="row">
        <Button size="small" icon={RotateCw} busy={reconnect.isPending} onClick={() => reconnect.mutate({ name })}>
          {t('reconnect')}
        </Button>
        {lastContactAt !== null && (
          <span className="muted">
            {t('lastContact')} <Time at={lastContactAt} />
          </span>
        )}
        {step && <span className="hint">{t(`step.${step}`)}…</span>}
      </div>
    </div>
  );
}
