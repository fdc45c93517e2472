import type { ReactNode } from 'react';
import { LongText } from '../ui/LongText.tsx';

interface TextSectionProps {
  title: string;
  text: string | null;
  /** Shown when `text` is empty. */
  fallbackText?: string;
  /** The author and the time. */
  children?: ReactNode;
}

export function TextSection({ title, text, fallbackText, children }: TextSectionProps) {
  return (
    <section className="review-part">
      <header className="row">
        <h3>{title}</h3>
        <span className="hint">{children}</span>
      </header>
      {text?.trim() ? <LongText text={text} /> : <p className="muted">{fallbackText}</p>}
    </section>
  );
}
