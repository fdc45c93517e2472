import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { Notice } from '../ui/Notice.tsx';
import './remotes.css';

/** Why a connection failed, and the remedy. The server wraps the commands to run in backticks. */
export function MachineError({ error, tone }: { error: unknown; tone: 'warning' | 'danger' }) {
  const parts = useErrorMessage()(error).split('`');
  return (
    <Notice tone={tone}>
      <p className="machine-error">
        {parts.map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}
      </p>
    </Notice>
  );
}
