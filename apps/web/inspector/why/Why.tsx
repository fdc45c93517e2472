/** The Task's blockers and their remedies, then the screen classification of each terminal. */
import type { BlockerCode } from '#machines/blocker-catalog';
import type { ActorId } from '#machines/outputs';
import { slotsByMode } from '#machines/vocabulary';
import type { BlockerView, Task } from '#protocol/task';
import { useWorkspace } from '../../api/workspace.ts';
import { useBlockerMessage } from '../../i18n/catalog-messages.ts';
import { Orphans } from '../../notices/Orphans.tsx';
import { Remedy } from '../../task/Remedy.tsx';
import { Mark } from '../../ui/Badge.tsx';
import { getBlockerStyle } from '../../ui/statusStyles.ts';
import { Time } from '../../ui/Time.tsx';
import type { Navigate } from '../location.ts';
import { useMessages } from '../messages.ts';
import { SlotReport } from './SlotReport.tsx';
import './why.css';

/** The blockers that link to an actor other than their delivery or their slot. */
const actorByBlockerCode: Partial<Record<BlockerCode, ActorId>> = {
  conflict: 'conversation',
  otherConversation: 'conversation',
  checking: 'round',
  executorOverrun: 'round',
  executorQuiet: 'round',
  roundInterrupted: 'round',
  roundUnreviewed: 'round',
  waitsForGit: 'task',
  backingOff: 'task',
  executorLimited: 'task',
  executorOutOfQuota: 'task',
  notContinued: 'task',
  plannerLimited: 'task',
  plannerOutOfQuota: 'task',
  selectingFallback: 'task',
  signInFailed: 'task',
  stalled: 'task',
  turnFailed: 'task',
  waitsForSetup: 'task',
};

const getBlockerActor = ({ code, slot, delivery }: BlockerView): ActorId =>
  actorByBlockerCode[code] ?? (delivery ? `delivery:${delivery}` : slot ? `slot:${slot}` : 'task');

function BlockerCard({ task, blocker, navigate }: { task: Task; blocker: BlockerView; navigate: Navigate }) {
  const t = useMessages();
  const { reason, next, detail } = useBlockerMessage()(task, blocker);
  const style = getBlockerStyle(task, blocker);
  const showInChart = () => navigate({ view: 'charts', actor: getBlockerActor(blocker), sequence: undefined });

  return (
    <li className="inspector-concern" data-tone={style.tone}>
      <Mark {...style} />
      <div className="grow">
        <p className="inspector-reason">{reason}</p>
        {detail && <p className="prose">{detail}</p>}
        {next && <p className="muted">{next}</p>}
        <div className="row">
          <Remedy task={task} blocker={blocker} primary={blocker.needsUser} />
          <button type="button" className="inspector-link" onClick={showInChart}>
            {t('why.showInChart')}
          </button>
          <span className="hint">
            <Time at={blocker.since} />
          </span>
        </div>
      </div>
    </li>
  );
}

export function Why({ task, navigate }: { task: Task; navigate: Navigate }) {
  const t = useMessages();
  const hasOrphans = useWorkspace(({ server }) => Boolean(server?.orphans.length));
  const blockers = task.concerns.length > 0 ? task.concerns : [task.why];
  // A ready Task's transient blockers change within seconds, and must not reorder the slots.
  const blockedSlot = task.why.needsUser || task.state !== 'READY' ? task.why.slot : null;
  const slots = slotsByMode[task.mode].toSorted(
    (left, right) => Number(right === blockedSlot) - Number(left === blockedSlot),
  );

  return (
    <div className="inspector-page">
      <ul className="inspector-concerns" aria-label={t('why.waitsFor')}>
        {blockers.map((blocker) => (
          <BlockerCard
            key={`${blocker.code} ${blocker.slot} ${blocker.delivery}`}
            task={task}
            blocker={blocker}
            navigate={navigate}
          />
        ))}
      </ul>
      {hasOrphans && (
        <section className="inspector-part" aria-label={t('why.orphans')}>
          <h3>{t('why.orphans')}</h3>
          <Orphans />
        </section>
      )}
      {slots.map((name) => {
        const slot = task.slots[name];
        return slot && <SlotReport key={name} task={task} name={name} slot={slot} navigate={navigate} />;
      })}
    </div>
  );
}
