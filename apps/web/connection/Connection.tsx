import { useMachine } from '@xstate/react';
import { KeyRound, Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { useWorkspace } from '../api/workspace.ts';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { Copyable } from '../ui/Copyable.tsx';
import { EmptyState, Loading } from '../ui/EmptyState.tsx';
import { connectionMachine } from './connectionMachine.ts';
import { useMessages } from './messages.ts';
import { OfflineContext } from './offline.ts';
import './connection.css';

/** Renders `children` after the first connection, and keeps rendering them while disconnected. */
export function Connection({ children }: { children: ReactNode }) {
  const t = useMessages();
  const formatError = useErrorMessage();
  const [connection] = useMachine(connectionMachine);
  const hasConnected = useWorkspace(({ server }) => server !== null);
  const { failureCount, error } = connection.context;
  const command = <Copyable text="tandem" label={t('copyCommand')} />;

  if (connection.matches('signedOut')) {
    return (
      <main className="connection">
        <EmptyState icon={KeyRound} title={t('signedOut')} text={error ? formatError(error) : t('needsLink')}>
          {command}
        </EmptyState>
      </main>
    );
  }

  if (!hasConnected) {
    return (
      <main className="connection">
        {failureCount === 0 ? (
          <Loading />
        ) : (
          <EmptyState icon={Unplug} title={t('unreachable')} text={t('startIt')}>
            {command}
          </EmptyState>
        )}
      </main>
    );
  }

  return (
    <>
      <OfflineContext value={failureCount > 0}>{children}</OfflineContext>
      {failureCount > 0 && (
        <p className="connection-lost row" role="status" data-tone="warning">
          <Unplug className="toned" />
          {t('reconnecting')}
        </p>
      )}
    </>
  );
}
