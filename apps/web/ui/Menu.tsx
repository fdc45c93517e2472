import type { LucideIcon } from 'lucide-react';
import { ContextMenu as Context, DropdownMenu as Dropdown } from 'radix-ui';
import { Fragment, type ReactElement } from 'react';

/** An item of a menu or of the command palette. */
export interface Command {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => void;
}

interface MenuProps {
  /** Groups of commands, with a line between them. A command that is `false` is left out. */
  groups: readonly (Command | false)[][];
  /** The element that opens the menu. */
  children: ReactElement;
}

function Items({ groups, parts }: Pick<MenuProps, 'groups'> & { parts: typeof Dropdown | typeof Context }) {
  return groups
    .map((group) => group.filter((command) => command !== false))
    .filter((group) => group.length > 0)
    .map((group, index) => (
      <Fragment key={index}>
        {index > 0 && <parts.Separator className="menu-separator" />}
        {group.map(({ label, icon: Icon, danger, run }) => (
          <parts.Item key={label} className="menu-item" data-tone={danger ? 'danger' : undefined} onSelect={run}>
            <Icon />
            {label}
          </parts.Item>
        ))}
      </Fragment>
    ));
}

export function Menu({ groups, children }: MenuProps) {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="menu" align="end" sideOffset={4} collisionPadding={8}>
          <Items groups={groups} parts={Dropdown} />
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

export const ContextMenuItems = ({ groups }: Pick<MenuProps, 'groups'>) => <Items groups={groups} parts={Context} />;

/** `items` is rendered only while the menu is open. */
export function ContextMenu({ items, children }: { items: ReactElement; children: ReactElement }) {
  return (
    <Context.Root modal={false}>
      <Context.Trigger asChild>{children}</Context.Trigger>
      <Context.Portal>
        <Context.Content className="menu" collisionPadding={8}>
          {items}
        </Context.Content>
      </Context.Portal>
    </Context.Root>
  );
}
