import { Unplug } from 'lucide-react';
import { useWorkspace } from '../api/workspace.ts';
import { useCommonMessages } from '../i18n/messages.ts';
import { PageHeader } from '../shell/PageHeader.tsx';
import { Badge } from '../ui/Badge.tsx';
import { Section } from '../ui/Section.tsx';
import { ConnectionStatus } from './ConnectionStatus.tsx';
import { useMessages } from './messages.ts';

/** What a page shows while the machine `name` is unreachable. */
export function UnreachableMachine({ name }: { name: string }) {
  const t = useMessages();
  const machine = useWorkspace(({ machines }) => machines.find((each) => each.name === name));
  return (
    <Section title={t('unreachableTitle', { name })} text={t('unreachableText')}>
      {machine && <ConnectionStatus machine={machine} />}
    </Section>
  );
}

/** Replaces a Task's page, whose state is unknown and whose actions would all be refused. */
export function UnreachableTask({ title, machine }: { title: string; machine: string }) {
  const tCommon = useCommonMessages();
  return (
    <>
      <PageHeader>
        <h1 className="truncate">{title}</h1>
        <Badge icon={Unplug} role="status">
          {tCommon('unreachable')}
        </Badge>
      </PageHeader>
      <div className="pane-body">
        <div className="page-column">
          <UnreachableMachine name={machine} />
        </div>
      </div>
    </>
  );
}
