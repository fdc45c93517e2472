import { CircleAlert, Info } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './Badge.tsx';
import { ErrorText } from './ErrorText.tsx';

export function Notice({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <div className="notice" data-tone={tone} role={tone === 'danger' ? 'alert' : undefined}>
      {tone === 'danger' || tone === 'warning' ? <CircleAlert /> : <Info />}
      <div className="grow">{children}</div>
    </div>
  );
}

/** Renders `error` as a notice, or nothing if there is none. */
export function ErrorNotice({ error }: { error: unknown }) {
  return error ? (
    <Notice tone="danger">
      <ErrorText error={error} />
    </Notice>
  ) : null;
}
