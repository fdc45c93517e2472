import { FolderPlus } from 'lucide-react';
import { MissingPlanner } from '../agents/MissingPlanner.tsx';
import { useWorkspace } from '../api/workspace.ts';
import { DemoButton } from '../onboarding/DemoButton.tsx';
import { startAddProject } from '../projects/AddProject.tsx';
import { Button } from '../ui/Button.tsx';
import { createLazyComponent } from '../ui/lazyComponent.tsx';
import { PageHeader } from './PageHeader.tsx';
import { useMessages } from './messages.ts';

export const Inbox = createLazyComponent(async () => (await import('../inbox/Inbox.tsx')).Inbox);

const steps = ['plan', 'execute', 'review'] as const;

function FirstRun() {
  const t = useMessages();
  return (
    <>
      <PageHeader />
      <div className="pane-body">
        <div className="first-run">
          <img src="/icon.svg" alt="" width={44} height={44} />
          <div>
            <h1>{t('welcome')}</h1>
            <p className="muted">{t('welcomeText')}</p>
          </div>
          <ol className="first-run-steps">
            {steps.map((step) => (
              <li key={step}>
                <h2>{t(`steps.${step}.title`)}</h2>
                <p className="muted">{t(`steps.${step}.text`)}</p>
              </li>
            ))}
          </ol>
          <MissingPlanner />
          <div className="row">
            <Button variant="primary" icon={FolderPlus} onClick={startAddProject}>
              {t('addFirstProject')}
            </Button>
            <DemoButton />
          </div>
          <p className="hint">{t('orFromShell')}</p>
        </div>
      </div>
    </>
  );
}

/** The inbox. With no Project, the first-run page. */
export function Home() {
  return useWorkspace(({ projects }) => projects.length > 0) ? <Inbox /> : <FirstRun />;
}
