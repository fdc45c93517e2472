import { QueryClientProvider } from '@tanstack/react-query';
import { useEffect } from 'react';
import { queries } from '../api/queries.ts';
import { Connection } from '../connection/Connection.tsx';
import { useLanguage } from '../i18n/i18n.ts';
import { PlannerContext } from '../i18n/planner.ts';
import { Toaster } from '../ui/Toaster.tsx';
import { useRoutePlanner } from './useRouteEntities.ts';
import { Workspace } from './Workspace.tsx';

export function App() {
  const language = useLanguage();
  const planner = useRoutePlanner();
  useEffect(() => void (document.documentElement.lang = language), [language]);

  return (
    <QueryClientProvider client={queries}>
      <PlannerContext value={planner}>
        <Connection>
          <Workspace />
        </Connection>
        <Toaster />
      </PlannerContext>
    </QueryClientProvider>
  );
}
