import { RadioGroup } from 'radix-ui';

interface ChoicesProps<Value extends string> {
  label: string;
  choices: { value: Value; title: string; text: string }[];
  value: Value;
  onChange: (value: Value) => void;
}

/** A few options side by side, each with a line that explains it. */
export function Choices<Value extends string>({ label, choices, value, onChange }: ChoicesProps<Value>) {
  const choose = (chosen: string) => onChange(choices.find((choice) => choice.value === chosen)?.value ?? value);

  return (
    <RadioGroup.Root className="columns" aria-label={label} value={value} onValueChange={choose}>
      {choices.map((choice) => (
        <RadioGroup.Item key={choice.value} className="choice" value={choice.value}>
          <strong>{choice.title}</strong>
          <span className="hint">{choice.text}</span>
        </RadioGroup.Item>
      ))}
    </RadioGroup.Root>
  );
}
