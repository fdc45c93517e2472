import { Tabs as Radix } from 'radix-ui';
import type { ReactNode } from 'react';

interface TabsProps<Value extends string> {
  label: string;
  tabs: { value: Value; label: ReactNode }[];
  value: Value;
  onChange: (value: Value) => void;
  /** Buttons at the end of the row of tabs. */
  tools?: ReactNode;
  /** The content of the selected tab. It fills the remaining height, and scrolls. */
  children: ReactNode;
}

export function Tabs<Value extends string>({ label, tabs, value, onChange, tools, children }: TabsProps<Value>) {
  const choose = (chosen: string) => onChange(tabs.find((tab) => tab.value === chosen)?.value ?? value);

  return (
    <Radix.Root className="pane" value={value} onValueChange={choose}>
      <div className="bar">
        <Radix.List className="tabs grow" aria-label={label}>
          {tabs.map((tab) => (
            <Radix.Trigger key={tab.value} className="tab" value={tab.value}>
              {tab.label}
            </Radix.Trigger>
          ))}
        </Radix.List>
        {tools}
      </div>
      <Radix.Content key={value} className="pane-body" value={value}>
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
