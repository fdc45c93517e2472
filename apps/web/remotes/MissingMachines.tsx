import { useCommonMessages } from '../i18n/messages.ts';
import { Notice } from '../ui/Notice.tsx';

/** Names the machines that a merged result omits. Renders nothing if there are none. */
export function MissingMachines({ names = [] }: { names?: string[] }) {
  const tCommon = useCommonMessages();
  return names.length > 0 && <Notice tone="warning">{tCommon('missingMachines', { names: names.join(', ') })}</Notice>;
}
