import { Link } from 'wouter';
import { AppError } from '#protocol/errors';
import { useErrorMessage } from '../i18n/catalog-messages.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { useMessages } from './messages.ts';

/** The message of `error`, with a link to the Task that caused it. */
export function ErrorText({ error }: { error: unknown }) {
  const t = useMessages();
  const formatError = useErrorMessage();
  const task = error instanceof AppError ? error.target?.task : undefined;

  return (
    <>
      {formatError(error)}
      {task && (
        <>
          {' '}
          <Link className="error-link" href={getTaskRoute(task.id)}>
            {t('openTask', { title: task.title })}
          </Link>
        </>
      )}
    </>
  );
}
