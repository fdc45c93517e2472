import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

export type Tone = 'neutral' | 'accent' | 'success' | 'warning' | 'danger';

/** A status color, and an icon that conveys the same status without color. */
export interface StatusStyle {
  tone: Tone;
  icon: LucideIcon;
}

export function Badge({ tone = 'neutral', icon, children, ...rest }: Partial<StatusStyle> & ComponentProps<'span'>) {
  return (
    <span className="badge" data-tone={tone} {...rest}>
      {icon && <Mark tone={tone} icon={icon} />}
      {children}
    </span>
  );
}

/** An icon colored by `tone`. Pass `label` if it has no adjacent text. */
export function Mark({ tone, icon: Icon, label }: StatusStyle & { label?: string }) {
  const name = label && { role: 'img', 'aria-label': label };
  return <Icon className={Icon === LoaderCircle ? 'toned spin' : 'toned'} data-tone={tone} {...name} />;
}
