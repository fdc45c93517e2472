import type { Project } from '#protocol/project';
import { useOperation } from '../api/queries.ts';
import { Checkbox } from '../ui/Field.tsx';
import { Section } from '../ui/Section.tsx';
import { useMessages } from './messages.ts';

export function ProjectApproval({ project }: { project: Project }) {
  const t = useMessages();
  const update = useOperation('projectUpdate');
  return (
    <Section title={t('projectTitle')}>
      <Checkbox
        label={t('approveRounds')}
        hint={t('projectHint')}
        checked={(update.isPending ? update.variables.approveRounds : undefined) ?? project.approveRounds}
        onChange={(approveRounds) => update.mutate({ id: project.id, approveRounds })}
      />
    </Section>
  );
}
