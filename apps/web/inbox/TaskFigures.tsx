import type { Task } from '#protocol/task';
import { sumUsage } from '#shared/usage';
import { useCommonMessages } from '../i18n/messages.ts';
import { LineCounts } from '../ui/LineCounts.tsx';
import { TokenCount } from '../usage/TokenCount.tsx';
import { useMessages } from './messages.ts';

const checkTones = { running: 'neutral', passed: 'success', failed: 'danger', timedOut: 'danger', notRun: 'warning' };

/** The size of a Task's diff, its last check and its tokens. Each is omitted if it is unknown. */
export function TaskFigures({ task: { diffSize, result, round, usage } }: { task: Task }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const check = result ? result.check : round?.check;

  return (
    <>
      {diffSize && (
        <span>
          {t('files', { count: diffSize.fileCount })} <LineCounts {...diffSize} />
        </span>
      )}
      {check && (
        <span className="toned" data-tone={checkTones[check]}>
          {tCommon(`check.${check}`)}
        </span>
      )}
      <TokenCount usage={usage && sumUsage(Object.values(usage))} />
    </>
  );
}
