import { ArrowLeftRight, Maximize2, Minimize2, Search, Send } from 'lucide-react';
import { isCustomTerminal, slotsByMode, type SlotName } from '#machines/vocabulary';
import type { Slot, Task } from '#protocol/task';
import { useCommonMessages } from '../i18n/messages.ts';
import { focusSide, focusTerminal, toggleMaximised } from '../shell/view.ts';
import { performAction } from '../task/actions.tsx';
import { Mark } from '../ui/Badge.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { showDialog } from '../ui/dialogs.ts';
import { activityStyles, slotStyles } from '../ui/statusStyles.ts';
import { TokenCount } from '../usage/TokenCount.tsx';
import { SendCustomPrompt } from './SendCustomPrompt.tsx';
import { useMessages } from './messages.ts';

interface SlotBarProps {
  task: Task;
  name: SlotName;
  slot: Slot;
  side: 0 | 1;
  isSinglePane: boolean;
  isNarrow: boolean;
  onSearch: () => void;
}

function Identity({ task, name }: { task: Task; name: SlotName }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const slot = task.slots[name];
  if (!slot) return null;

  // No adapter classifies a Custom Terminal's screen, so its `activity` is meaningless.
  const activity = task.mode !== 'custom' && slot.state === 'READY' ? slot.activity : null;
  const awaitsApproval = activity === 'waiting' && task.round?.awaitsApproval;
  const exit = slot.state === 'EXITED' ? slot.exit : null;
  const cause = exit?.signal
    ? t('signal', { signal: exit.signal })
    : exit?.code
      ? t('exitCode', { code: exit.code })
      : '';

  return (
    <>
      <Mark {...(activity ? activityStyles[activity] : slotStyles[slot.state])} />
      <span className="truncate">
        <strong>{slot.label}</strong>
        <span className="muted">
          {[slot.model, slot.effort].map((value) => value && ` ${value}`)}
          {task.mode !== 'custom' && ` · ${tCommon(`slot.${name}`)}`}
          <span className="slot-state">
            {' · '}
            {activity
              ? tCommon(`activity.${awaitsApproval ? 'awaitsApproval' : activity}`)
              : tCommon(`slotState.${slot.state}`)}
            {cause}
          </span>
        </span>
      </span>
    </>
  );
}

export function SlotBar({ task, name, slot, side, isSinglePane, isNarrow, onSearch }: SlotBarProps) {
  const t = useMessages();
  const tCommon = useCommonMessages();

  const hasSibling = slotsByMode[task.mode].length > 1;

  function toggleFocusMode() {
    toggleMaximised('terminal');
    focusSide(side);
  }

  return (
    <div className="bar slot-bar">
      {isSinglePane && hasSibling ? (
        <div className="tabs grow" role="group" aria-label={t('terminals')}>
          {slotsByMode[task.mode].map((each) => (
            <button
              key={each}
              type="button"
              className="tab"
              aria-pressed={each === name}
              onClick={() => focusTerminal(each)}
            >
              <Identity task={task} name={each} />
            </button>
          ))}
        </div>
      ) : (
        <div className="slot-identity row grow">
          <Identity task={task} name={name} />
        </div>
      )}
      {!isNarrow && !isCustomTerminal(name) && <TokenCount usage={task.usage?.[name]} />}
      {slot.promptWaiting && (
        <Button
          variant="primary"
          size="small"
          icon={Send}
          onClick={() => showDialog(<SendCustomPrompt task={task} slot={name} />)}
        >
          {t('sendPrompt')}
        </Button>
      )}
      {name === 'executor' && !isNarrow && task.actions.replaceExecutor.allowed && (
        <IconButton
          icon={ArrowLeftRight}
          size="small"
          label={tCommon('action.replaceExecutor')}
          onClick={() => performAction(task, 'replaceExecutor')}
        />
      )}
      {slot.sessionId && <IconButton icon={Search} size="small" label={t('search')} onClick={onSearch} />}
      {!isNarrow && hasSibling && (
        <IconButton
          icon={isSinglePane ? Minimize2 : Maximize2}
          size="small"
          label={t(isSinglePane ? 'showBoth' : 'focusMode')}
          onClick={toggleFocusMode}
        />
      )}
    </div>
  );
}
