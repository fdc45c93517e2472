import type { SyntheticEvent } from 'react';
import { DEFAULT_CHECK_SECONDS, MAX_CHECK_SECONDS } from '#protocol/limits';
import type { Project } from '#protocol/project';
import { useOperation } from '../api/queries.ts';
import { Button } from '../ui/Button.tsx';
import { Checkbox, TextField } from '../ui/Field.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { Section } from '../ui/Section.tsx';
import { useMessages as useUiMessages } from '../ui/messages.ts';
import { showToast } from '../ui/toasts.ts';
import { useFormChanges } from '../ui/useFormChanges.ts';
import { useMessages } from './messages.ts';

export function ProjectCommands({ project }: { project: Project }) {
  const t = useMessages();
  const tUi = useUiMessages();
  const update = useOperation('projectUpdate', { inline: true });
  const { values, changes, setFields, clearChanges } = useFormChanges({
    command: project.check?.command ?? '',
    seconds: String(project.check?.timeoutSeconds ?? DEFAULT_CHECK_SECONDS),
    sandboxed: project.check?.sandboxed ?? true,
    setup: project.setup ?? '',
    run: project.run ?? '',
  });
  const { command, seconds, sandboxed, setup, run } = values;
  const hasCheck = command.trim() !== '';

  function save(event: SyntheticEvent) {
    event.preventDefault();
    const check = hasCheck ? { command, sandboxed, timeoutSeconds: Number(seconds) } : null;
    const isCheckChanged = Object.keys(changes).some((name) => name !== 'setup' && name !== 'run');
    update.mutate(
      {
        id: project.id,
        ...(isCheckChanged && { check }),
        ...('setup' in changes && { setup: setup.trim() || null }),
        ...('run' in changes && { run: run.trim() || null }),
      },
      {
        onSuccess() {
          clearChanges();
          showToast(tUi('saved'));
        },
      },
    );
  }

  return (
    <Section title={t('commands.title')} text={t('commands.text')}>
      <form className="stack" onSubmit={save}>
        <TextField
          mono
          label={t('commands.check')}
          hint={t('commands.checkHint')}
          placeholder="npm test"
          value={command}
          onChange={(text) => setFields({ command: text })}
        />
        {hasCheck && (
          <>
            <TextField
              type="number"
              required
              min={1}
              max={MAX_CHECK_SECONDS}
              label={t('commands.timeout')}
              value={seconds}
              onChange={(text) => setFields({ seconds: text })}
            />
            <Checkbox
              label={t('commands.sandboxed')}
              hint={t('commands.sandboxedHint')}
              checked={sandboxed}
              onChange={(checked) => setFields({ sandboxed: checked })}
            />
          </>
        )}
        <TextField
          mono
          label={t('commands.setup')}
          hint={t('commands.setupHint')}
          placeholder="npm ci"
          value={setup}
          onChange={(text) => setFields({ setup: text })}
        />
        <TextField
          mono
          label={t('commands.run')}
          hint={t('commands.runHint')}
          placeholder="npm run dev -- --port $TANDEM_PORT"
          value={run}
          onChange={(text) => setFields({ run: text })}
        />
        <ErrorNotice error={update.error} />
        <div className="row">
          <Button type="submit" variant="primary" busy={update.isPending}>
            {tUi('save')}
          </Button>
        </div>
      </form>
    </Section>
  );
}
