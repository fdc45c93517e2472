import type { SlotName } from '#machines/vocabulary';
import type { Task } from '#protocol/task';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { focusTerminal } from '../shell/view.ts';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

/**
 * Tandem cannot classify a Custom Terminal's screen, so the user confirms that it is ready after previewing the prompt.
 */
export function SendCustomPrompt({ task: { id, slots }, slot }: { task: Task; slot: SlotName }) {
  const t = useMessages();
  const { data, error } = useApiQuery('slotPromptGet', { id, slot });

  return (
    <FormDialog
      title={t('isItReady', { agent: slots[slot]?.label })}
      description={t('promptWarning')}
      action={t('readySend')}
      submit={() => api('slotPromptSend', { id, slot })}
      onDone={() => focusTerminal(slot)}
    >
      <pre className="excerpt prose" tabIndex={0}>
        {data?.text}
      </pre>
      <ErrorNotice error={error} />
    </FormDialog>
  );
}
