import { useId, type ComponentProps, type ReactNode } from 'react';

interface Labelled {
  label: string;
  hint?: ReactNode;
}

/** Input attributes for literal text, such as a command, a path or an id. */
const verbatim = { className: 'input mono', spellCheck: false, autoCapitalize: 'off', autoCorrect: 'off' };

type FieldProps<Tag extends 'input' | 'textarea' | 'select'> = Labelled &
  Omit<ComponentProps<Tag>, 'onChange'> & {
    mono?: boolean; /** Replaces `hint`, and marks the field as invalid. */
    error?: string | false;
    onChange?: (value: string) => void;
  };

function Field({ label, hint, control }: Labelled & { control: (id: string, hintId?: string) => ReactNode }) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control(id, hintId)}
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, error, mono, onChange, ...rest }: FieldProps<'input'>) {
  return (
    <Field
      label={label}
      hint={error || hint}
      control={(id, hintId) => (
        <input
          id={id}
          aria-describedby={hintId}
          aria-invalid={Boolean(error) || undefined}
          className="input"
          autoComplete="off"
          {...(mono && verbatim)}
          onChange={({ target }) => onChange?.(target.value)}
          {...rest}
        />
      )}
    />
  );
}

export function TextArea({ label, hint, error, mono, onChange, ...rest }: FieldProps<'textarea'>) {
  return (
    <Field
      label={label}
      hint={error || hint}
      control={(id, hintId) => (
        <textarea
          id={id}
          aria-describedby={hintId}
          aria-invalid={Boolean(error) || undefined}
          className="input"
          rows={3}
          {...(mono && verbatim)}
          onChange={({ target }) => onChange?.(target.value)}
          {...rest}
        />
      )}
    />
  );
}

export function Select({ label, hint, error, onChange, ...rest }: Omit<FieldProps<'select'>, 'mono'>) {
  return (
    <Field
      label={label}
      hint={error || hint}
      control={(id, hintId) => (
        <select
          id={id}
          aria-describedby={hintId}
          aria-invalid={Boolean(error) || undefined}
          className="input"
          onChange={({ target }) => onChange?.(target.value)}
          {...rest}
        />
      )}
    />
  );
}

interface CheckboxProps extends Labelled {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, onChange, ...rest }: CheckboxProps) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="checkbox">
      <input
        id={id}
        type="checkbox"
        aria-describedby={hintId}
        onChange={({ target }) => onChange(target.checked)}
        {...rest}
      />
      <label htmlFor={id}>{label}</label>
      {hint && (
        <p id={hintId} className="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
