import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, MouseEvent } from 'react';
import type { Tone } from './Badge.tsx';

interface ButtonProps extends ComponentProps<'button'> {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger';
  size?: 'normal' | 'small';
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks. Unlike a disabled button, it keeps the focus. */
  busy?: boolean;
  /** Accepts each click of a double click, as a toggle always does. */
  repeatable?: boolean;
}

export function Button({
  variant = 'secondary',
  size = 'normal',
  icon: Icon,
  busy = false,
  repeatable = false,
  className = '',
  onClick,
  children,
  ...rest
}: ButtonProps) {
  const isToggle = 'aria-pressed' in rest || 'aria-expanded' in rest;

  function handleClick(event: MouseEvent<HTMLButtonElement>) {
    // The second click of a double click can also land on another row's button, which has moved under the pointer.
    if (busy || (event.detail > 1 && !repeatable && !isToggle)) event.preventDefault();
    else onClick?.(event);
  }

  return (
    <button
      type="button"
      className={`button ${className}`}
      data-variant={variant}
      data-size={size}
      aria-disabled={busy || undefined}
      onClick={handleClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  label: string;
  tone?: Tone;
}

export function IconButton({ label, tone, className = '', ...rest }: IconButtonProps) {
  return (
    <Button
      variant="ghost"
      className={`icon-button ${className}`}
      aria-label={label}
      title={label}
      data-tone={tone}
      {...rest}
    />
  );
}
