import { PanelLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useMarkedTasks } from '../attention/attention.ts';
import { IconButton } from '../ui/Button.tsx';
import { usePreferences } from './preferences.ts';
import { useMessages } from './messages.ts';
import { toggleSidebar, usePhone } from './view.ts';

export function PageHeader({ className = '', children }: { className?: string; children?: ReactNode }) {
  const t = useMessages();
  const sidebarOpen = usePreferences((preferences) => preferences.sidebarOpen);
  const phone = usePhone();
  const marked = useMarkedTasks().length > 0;

  return (
    <header className={`page-header row ${className}`}>
      {(phone || !sidebarOpen) && (
        <IconButton
          className="sidebar-opener"
          icon={PanelLeft}
          label={t('showSidebar')}
          data-marked={marked}
          onClick={toggleSidebar}
        />
      )}
      {children}
    </header>
  );
}
