import type { FormEvent } from 'react';
import type { Project } from '#protocol/project';
import { useOperation } from '../api/queries.ts';
import { CustomPromptFields, emptyPrompt } from '../creation/CustomPromptFields.tsx';
import { usePromptDraft } from '../creation/usePromptDraft.ts';
import { ProjectApproval } from '../exchange/ProjectApproval.tsx';
import { ProjectCommands } from '../review/ProjectCommands.tsx';
import { Button } from '../ui/Button.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { showToast } from '../ui/toasts.ts';
import { useMessages } from './messages.ts';

function DefaultPrompt({ project }: { project: Project }) {
  const t = useMessages();
  const {
    values: prompt,
    changes,
    setFields,
    clearChanges,
  } = usePromptDraft(`project/${project.id}`, project.customPrompt ?? emptyPrompt);
  const update = useOperation('projectUpdate', { inline: true });

  function save(event: FormEvent) {
    event.preventDefault();
    const blank = Object.values(prompt).every((text) => text.trim() === '');
    update.mutate(
      { id: project.id, ...(Object.keys(changes).length > 0 && { customPrompt: blank ? null : prompt }) },
      {
        onSuccess() {
          clearChanges();
          showToast(t('promptSaved'));
        },
      },
    );
  }

  return (
    <Section title={t('defaultPrompt')} text={t('defaultPromptText')}>
      <form className="stack" onSubmit={save}>
        <CustomPromptFields value={prompt} onChange={setFields} />
        <ErrorNotice error={update.error} />
        <div className="row">
          <Button type="submit" variant="primary" busy={update.isPending}>
            {t('savePrompt')}
          </Button>
        </div>
      </form>
    </Section>
  );
}

export function ProjectSettings({ project }: { project: Project }) {
  return (
    <div key={project.id} className="page-column">
      <ProjectCommands project={project} />
      <ProjectApproval project={project} />
      <DefaultPrompt project={project} />
    </div>
  );
}
