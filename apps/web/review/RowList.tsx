import type { KeyboardEvent, ReactNode } from 'react';

function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const rows = [...event.currentTarget.querySelectorAll('button')];
  const index = rows.findIndex((row) => row === event.target);
  const indexByKey: Partial<Record<string, number>> = {
    ArrowDown: index + 1,
    ArrowUp: index - 1,
    Home: 0,
    End: rows.length - 1,
  };
  const nextIndex = indexByKey[event.key];
  if (nextIndex === undefined) return;
  event.preventDefault();
  rows[nextIndex]?.focus();
}

/** A list of buttons with a single tab stop. The arrow keys move the focus within it. */
export function RowList({ className, label, children }: { className: string; label: string; children: ReactNode }) {
  return (
    <ul className={className} aria-label={label} tabIndex={0} onKeyDown={moveFocus}>
      {children}
    </ul>
  );
}

export function MoreRow({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <li>
      <button type="button" className="review-row row muted" tabIndex={-1} onClick={onClick}>
        {label}
      </button>
    </li>
  );
}
