import type { AgentCommand, AgentCommandPreview } from '#protocol/import';
import type { Project } from '#protocol/project';
import { invalidateOperation, useOperation } from '../api/queries.ts';
import { Button } from '../ui/Button.tsx';
import { ErrorNotice, Notice } from '../ui/Notice.tsx';
import { useMessages } from './messages.ts';

/** Quotes each word that has more than plain characters, so that the boundaries of the arguments are visible. */
const formatCommandLine = ({ command, args }: Pick<AgentCommand, 'command' | 'args'>) =>
  [command, ...args].map((word) => (/^[\w./:=@+-]+$/.test(word) ? word : JSON.stringify(word))).join(' ');

/** Shows the commands in full. Only its own button saves them, never the dialog's default one. */
export function AgentCommands({
  project: { path, machine },
  agents,
  token,
}: AgentCommandPreview & { project: Project }) {
  const t = useMessages();
  const request = useOperation('importAgents', { inline: true });
  const saveCommands = () =>
    request.mutate({ path, token, machine: machine ?? undefined }, { onSuccess: () => invalidateOperation() });

  return (
    <div className="stack">
      <p>{t('commandsText')}</p>
      {agents.map((agent) => (
        <div key={agent.name}>
          <strong>{agent.name}</strong>
          <p className="mono prose">{formatCommandLine(agent)}</p>
          {agent.replaces && (
            <p className="hint prose">{t('replaces', { command: formatCommandLine(agent.replaces) })}</p>
          )}
        </div>
      ))}
      <ErrorNotice error={request.error} />
      {request.isSuccess ? (
        <Notice>{t('commandsSaved')}</Notice>
      ) : (
        <div className="row">
          <Button busy={request.isPending} onClick={saveCommands}>
            {t('saveCommands')}
          </Button>
        </div>
      )}
    </div>
  );
}
