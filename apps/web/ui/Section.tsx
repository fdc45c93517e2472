import { useId, type ReactNode } from 'react';

/** A titled part of a settings page. */
export function Section({ title, text, children }: { title: string; text?: string; children: ReactNode }) {
  const id = useId();
  return (
    <section className="section" aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {text && <p className="muted">{text}</p>}
      </header>
      {children}
    </section>
  );
}
