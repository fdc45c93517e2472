import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from './Button.tsx';
import { useMessages } from './messages.ts';

/** One line of text, with a button that copies it. `label` names the button. */
export function Copyable({ text, label }: { text: string; label: string }) {
  const t = useMessages();
  const [outcome, setOutcome] = useState<'copied' | 'notCopied' | null>(null);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome('copied');
    } catch {
      setOutcome('notCopied');
    }
  }

  return (
    <div className="field">
      <div className="copyable row">
        <code className="grow">{text}</code>
        <IconButton
          icon={outcome === 'copied' ? Check : Copy}
          size="small"
          label={label}
          onClick={() => void copy()}
          onBlur={() => setOutcome(null)}
        />
      </div>
      <p className={outcome === 'notCopied' ? 'hint' : 'visually-hidden'} role="status">
        {outcome && t(outcome)}
      </p>
    </div>
  );
}
