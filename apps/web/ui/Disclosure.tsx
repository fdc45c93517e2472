import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';

interface DisclosureProps {
  title: string;
  open?: boolean;
  onToggle?: (isOpen: boolean) => void;
  children: ReactNode;
}

export function Disclosure({ title, open, onToggle, children }: DisclosureProps) {
  return (
    <details className="disclosure" open={open} onToggle={({ currentTarget }) => onToggle?.(currentTarget.open)}>
      <summary>
        <ChevronRight />
        {title}
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}
