import { Download } from 'lucide-react';
import type { Task } from '#protocol/task';
import { useOperation } from '../api/queries.ts';
import { createPanelStateHook } from '../panel/usePanelState.ts';
import { IconButton } from '../ui/Button.tsx';
import { Tabs } from '../ui/Tabs.tsx';
import { PermissionsPanel } from './PermissionsPanel.tsx';
import { Charts } from './charts/Charts.tsx';
import { updateLocation, initialLocation, type Navigate } from './location.ts';
import { useMessages } from './messages.ts';
import { Why } from './why/Why.tsx';
import './inspector.css';

// A click on `WhyLine` selects the `why` view, even if the inspector is already open.
const useInspectorLocation = createPanelStateHook('inspector', initialLocation, (current) =>
  updateLocation(current, { view: 'why' }),
);

function downloadJson(name: string, json: unknown) {
  const href = URL.createObjectURL(new Blob([JSON.stringify(json)], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function ExportButton({ id }: { id: string }) {
  const t = useMessages();
  const { mutate, isPending } = useOperation('workspaceTaskExport');
  const download = () => mutate({ id }, { onSuccess: (log) => downloadJson(`tandem-${id}.json`, log) });
  return <IconButton icon={Download} label={t('export')} busy={isPending} onClick={download} />;
}

export function Inspector({ task }: { task: Task }) {
  const t = useMessages();
  const [inspectorLocation, setLocation] = useInspectorLocation(task.id);
  const navigate: Navigate = (changes) => setLocation((current) => updateLocation(current, changes));

  const tabs = (['why', 'charts', 'actions'] as const).map((value) => ({ value, label: t(`view.${value}`) }));

  return (
    <Tabs
      label={t('views')}
      tabs={tabs}
      value={inspectorLocation.view}
      onChange={(view) => navigate({ view })}
      tools={<ExportButton id={task.id} />}
    >
      {inspectorLocation.view === 'why' && <Why task={task} navigate={navigate} />}
      {inspectorLocation.view === 'charts' && (
        <Charts task={task} inspectorLocation={inspectorLocation} navigate={navigate} />
      )}
      {inspectorLocation.view === 'actions' && <PermissionsPanel task={task} navigate={navigate} />}
    </Tabs>
  );
}
