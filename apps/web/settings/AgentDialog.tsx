import { useState } from 'react';
import { AppError } from '#protocol/errors';
import { adapterNames, ScreenPatterns, type AgentSettings, type AgentSummary, type Settings } from '#protocol/settings';
import { Select, TextArea, TextField } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { useFormChanges } from '../ui/useFormChanges.ts';
import { changeSettings } from './changeSettings.ts';
import {
  findWordsError,
  formatEnvironment,
  formatSubmitKey,
  formatWords,
  parseEnvironment,
  parseSubmitKey,
  parseWords,
} from './fields.ts';
import { useMessages } from './messages.ts';

interface AgentDialogProps {
  /** If undefined, the dialog adds an agent. */
  agent?: AgentSummary;
  agents: AgentSummary[];
  settings: Settings;
}

/** The agent's key in config.json, matched case-insensitively. */
export const findAgentKey = ({ agents }: Settings, name: string) =>
  Object.keys(agents).find((key) => key.trim().toLowerCase() === name.toLowerCase());

const patternFields = ['prompt', 'working', 'dialog'] as const;
type PatternField = (typeof patternFields)[number];

/** The field of agent `name` whose value the server rejected with `error`. */
function findRejectedField(error: unknown, name: string): 'args' | PatternField | undefined {
  const [section, agent, key, pattern] = (error instanceof AppError && error.target?.field) || [];
  if (section !== 'agents' || agent?.toLowerCase() !== name.trim().toLowerCase()) return undefined;
  return key === 'args' ? key : patternFields.find((field) => field === pattern);
}

export function AgentDialog({ agent, agents, settings }: AgentDialogProps) {
  const t = useMessages();
  const key = agent && (findAgentKey(settings, agent.name) ?? agent.name);
  const saved = (key && settings.agents[key]) || {};
  const {
    values: draft,
    changes,
    setFields,
  } = useFormChanges({
    name: '',
    adapter: agent?.adapter ?? 'generic',
    command: saved.command ?? '',
    args: formatWords(saved.args ?? []),
    env: formatEnvironment(saved.env ?? {}),
    submitKey: formatSubmitKey(saved.submitKey),
    prompt: saved.screens?.prompt ?? '',
    working: saved.screens?.working ?? '',
    dialog: saved.screens?.dialog ?? '',
  });

  const name = key ?? draft.name.trim();
  const isNameTaken = !agent && agents.some((other) => other.name.toLowerCase() === name.toLowerCase());
  const args = parseWords(draft.args);
  const env = parseEnvironment(draft.env);
  const submitKey = parseSubmitKey(draft.submitKey);
  const generic = draft.adapter === 'generic';

  const [rejection, setRejection] = useState<{ error: AppError; draft: typeof draft }>();
  const rejectedField = findRejectedField(rejection?.error, name);
  const isRejected = (field: 'args' | PatternField) =>
    field === rejectedField && draft[field] === rejection?.draft[field];

  function getPatternError(field: PatternField): string | false {
    if (!generic || !draft.prompt || !draft[field]) return false;
    if (!ScreenPatterns.shape[field].safeParse(draft[field]).success) return t('invalidPattern');
    return isRejected(field) && t('slowPattern');
  }

  const argumentsError = findWordsError(draft.args);
  const rejectedOption = isRejected('args') && rejection?.error.detail?.replace(/^.*? holds /, '');
  const errors = {
    name: isNameTaken && t('nameTaken'),
    command: generic && name !== '' && draft.command.trim() === '' && t('commandRequired'),
    args: argumentsError ? t(argumentsError) : rejectedOption && t('optionRefused', { cause: rejectedOption }),
    env: !env && t('invalidEnvironment'),
    submitKey: submitKey === null && t('submitKeyHint'),
    prompt: getPatternError('prompt'),
    working: getPatternError('working'),
    dialog: getPatternError('dialog'),
  };
  const bindField = (field: keyof typeof errors) => ({
    value: draft[field],
    error: errors[field],
    onChange: (text: string) => setFields({ [field]: text }),
  });

  /** `current` is what config.json has now, which may differ from `saved`. Variables merge one by one. */
  function mergeEnvironment(current: AgentSettings['env']): AgentSettings['env'] {
    const unchanged = Object.entries(current ?? {}).filter(([variable]) => env?.[variable] === saved.env?.[variable]);
    const changed = Object.entries(env ?? {}).filter(([variable, value]) => value !== saved.env?.[variable]);
    return unchanged.length + changed.length > 0 ? Object.fromEntries([...unchanged, ...changed]) : undefined;
  }

  function mergeScreens(current: AgentSettings['screens']): AgentSettings['screens'] {
    const { prompt, working, dialog } = { ...current, ...changes };
    return prompt ? { ...current, prompt, working: working || undefined, dialog: dialog || undefined } : undefined;
  }

  const applyChanges = (current: AgentSettings | undefined): AgentSettings => ({
    ...current,
    ...(!agent && { adapter: draft.adapter }),
    ...('command' in changes && { command: draft.command.trim() || undefined }),
    ...('args' in changes && { args: args?.length ? args : undefined }),
    ...('env' in changes && { env: mergeEnvironment(current?.env) }),
    ...('submitKey' in changes && { submitKey: submitKey ?? undefined }),
    ...(generic && { screens: mergeScreens(current?.screens) }),
  });

  async function saveAgent() {
    try {
      await changeSettings((current) => ({
        agents: { ...current.agents, [name]: applyChanges(current.agents[name]) },
      }));
    } catch (error) {
      if (error instanceof AppError) setRejection({ error, draft });
      throw error;
    }
  }

  return (
    <FormDialog
      wide
      title={agent?.label ?? t('addAgent')}
      action={t('save')}
      disabled={name === '' || Object.values(errors).some(Boolean)}
      submit={saveAgent}
      isFieldError={(error) => findRejectedField(error, name) !== undefined}
    >
      {!agent && (
        <div className="columns">
          <TextField mono label={t('name')} {...bindField('name')} />
          <Select
            label={t('adapter')}
            value={draft.adapter}
            onChange={(chosen) => setFields({ adapter: adapterNames.find((each) => each === chosen) ?? 'generic' })}
          >
            {adapterNames.map((adapter) => (
              <option key={adapter} value={adapter}>
                {adapter === 'generic'
                  ? t('generic')
                  : (agents.find((other) => other.name === adapter)?.label ?? adapter)}
              </option>
            ))}
          </Select>
        </div>
      )}
      <TextField
        mono
        label={t('command')}
        hint={t('commandHint')}
        placeholder={saved.command ? undefined : agent?.command}
        {...bindField('command')}
      />
      <TextField mono label={t('arguments')} hint={t('argumentsHint')} {...bindField('args')} />
      <TextArea mono label={t('environment')} hint={t('environmentHint')} {...bindField('env')} />
      <TextField
        mono
        label={t('submitKey')}
        hint={t('submitKeyHint')}
        placeholder={formatSubmitKey('\r')}
        {...bindField('submitKey')}
      />
      {generic && (
        <>
          <TextField mono label={t('promptPattern')} hint={t('promptPatternHint')} {...bindField('prompt')} />
          <div className="columns">
            <TextField mono label={t('workingPattern')} disabled={!draft.prompt} {...bindField('working')} />
            <TextField mono label={t('dialogPattern')} disabled={!draft.prompt} {...bindField('dialog')} />
          </div>
        </>
      )}
    </FormDialog>
  );
}
