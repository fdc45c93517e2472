import { useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { isActive } from '#machines/selectors/derived-state';
import { modes, type Mode } from '#machines/vocabulary';
import type { ListedConversation } from '#protocol/conversations';
import { MAX_TITLE_LENGTH } from '#protocol/limits';
import type { Task } from '#protocol/task';
import { ExecutorSelect } from '../agents/ExecutorSelect.tsx';
import { MissingPlanner } from '../agents/MissingPlanner.tsx';
import { PlannerSelect } from '../agents/PlannerSelect.tsx';
import { api } from '../api/client.ts';
import { useApiQuery } from '../api/queries.ts';
import { useTasks } from '../api/tasks.ts';
import { isUnreachable, storeTasks, useProject, useWorkspace } from '../api/workspace.ts';
import { ConversationPicker } from '../conversations/ConversationPicker.tsx';
import { useMessages as useExchangeMessages } from '../exchange/messages.ts';
import { BranchFields } from '../finish/BranchFields.tsx';
import { useCommonMessages } from '../i18n/messages.ts';
import { getProjectLabel } from '../projects/projectLabel.ts';
import { getTaskRoute } from '../shell/routes.ts';
import { openPanel } from '../shell/view.ts';
import { Choices } from '../ui/Choices.tsx';
import { Disclosure } from '../ui/Disclosure.tsx';
import { Checkbox, Select, TextArea, TextField } from '../ui/Field.tsx';
import { FormDialog } from '../ui/FormDialog.tsx';
import { ErrorNotice } from '../ui/Notice.tsx';
import { useDraft } from '../ui/useDraft.ts';
import { CustomPromptFields, emptyPrompt } from './CustomPromptFields.tsx';
import { useMessages } from './messages.ts';
import { ModelFields, toModelSelection, type ModelDraft } from './ModelFields.tsx';
import { SubdirectoryField } from './SubdirectoryField.tsx';
import { usePromptDraft } from './usePromptDraft.ts';

/** The form's values. An undefined optional field takes the Project's default. */
interface Draft {
  project: string;
  mode: Mode;
  title: string;
  conversation: string;
  commands: [string, string];
  planner?: string;
  executor?: string;
  models?: { planner?: ModelDraft; executor?: ModelDraft };
  subdirectory?: string;
  /** The row of the picker from which `conversation` came. */
  chosen?: ListedConversation;
  worktree?: boolean;
  base?: string;
  branch?: string;
  approveRounds?: boolean;
}

const toOptionalText = (text: string) => (text.trim() === '' ? undefined : text);

function openTask(task: Task) {
  storeTasks([task]);
  navigate(getTaskRoute(task.id));
}

export function NewTask(initial: { project: string }) {
  const t = useMessages();
  const tCommon = useCommonMessages();
  const tExchange = useExchangeMessages();
  const [draft, setDraft] = useState<Draft>({
    ...initial,
    mode: 'default',
    title: '',
    conversation: '',
    commands: ['', ''],
  });
  const [isPickerOpen, setPickerOpen] = useState(false);
  const request = useDraft('first request');
  const updateDraft = (changes: Partial<Draft>) => setDraft({ ...draft, ...changes });

  const projects = useWorkspace((workspace) => workspace.projects);
  const machines = useWorkspace((workspace) => workspace.machines);
  const project = useProject(draft.project);
  const agents = useApiQuery('agentList', { project: draft.project });
  const isDirectoryInUse =
    useTasks((task) => isActive(task) && task.rootDirectory === project?.path && task.machine === project.machine)
      .length > 0;

  const isCustom = draft.mode === 'custom';
  const conversation = isCustom ? undefined : toOptionalText(draft.conversation);
  const chosen = conversation === draft.chosen?.id ? draft.chosen : undefined;
  const planner = chosen?.agent ?? draft.planner ?? agents.data?.defaultPlanner;
  const executor = draft.executor ?? agents.data?.defaultExecutor ?? undefined;
  // A Conversation is bound to its working directory, so it cannot be resumed in a new worktree.
  const worktree = !conversation && (draft.worktree ?? isDirectoryInUse);
  const prompt = usePromptDraft('new task', project?.customPrompt ?? emptyPrompt);
  const [hadPromptDraft] = useState(Object.keys(prompt.changes).length > 0);

  function selectProject(id: string) {
    // Each machine has its own agents.
    const isSameMachine = projects.find((each) => each.id === id)?.machine === project?.machine;
    updateDraft({
      project: id,
      base: undefined,
      subdirectory: undefined,
      ...(chosen && { conversation: '' }),
      ...(!isSameMachine && { planner: undefined, executor: undefined, models: undefined }),
    });
  }

  async function createTask() {
    const { model: plannerModel, effort: plannerEffort } = toModelSelection(draft.models?.planner, planner);
    const { model: executorModel, effort: executorEffort } = toModelSelection(draft.models?.executor, executor);
    const task = await api('workspaceTaskCreate', {
      project: draft.project,
      title: toOptionalText(draft.title),
      subdirectory: conversation ? undefined : toOptionalText(draft.subdirectory ?? ''),
      worktree,
      ...(worktree && { base: draft.base || undefined, branch: toOptionalText(draft.branch ?? '') }),
      ...(isCustom
        ? { custom: draft.commands, customPrompt: prompt.values }
        : {
            // Without one, the server takes the planner that has a pasted UUID.
            planner: (chosen ?? plannerModel ?? plannerEffort) ? planner : draft.planner,
            plannerModel,
            plannerEffort,
            executor,
            executorModel,
            executorEffort,
            conversation,
            approveRounds: draft.approveRounds,
            prompt: toOptionalText(request.text),
          }),
    });
    if (isCustom) prompt.clearChanges();
    else request.discard();
    if (task.worktreeWarnings.length > 0) openPanel('changes');
    return task;
  }

  const collaboration = (
    <>
      <MissingPlanner project={draft.project} />
      <TextArea
        data-autofocus
        rows={4}
        label={t('request')}
        placeholder={t('requestExample')}
        value={request.text}
        onChange={request.edit}
      />
      <div className="columns">
        <PlannerSelect
          agents={agents.data?.agents ?? []}
          value={planner ?? ''}
          onChange={(name) => updateDraft({ planner: name, ...(chosen && { chosen: undefined, conversation: '' }) })}
        />
        <ExecutorSelect
          agents={agents.data?.agents ?? []}
          value={executor ?? ''}
          onChange={(name) => updateDraft({ executor: name })}
        />
      </div>
      <ErrorNotice error={agents.error} />
      <Checkbox
        label={tExchange('approveRounds')}
        hint={tExchange(project?.approveRounds ? 'setByProject' : 'approveRoundsHint')}
        checked={Boolean(project?.approveRounds) || Boolean(draft.approveRounds)}
        disabled={project?.approveRounds}
        onChange={(approveRounds) => updateDraft({ approveRounds })}
      />
    </>
  );

  const renderModelFields = (slot: 'planner' | 'executor', agentName: string | undefined) => (
    <ModelFields
      slot={slot}
      agent={agents.data?.agents.find(({ name }) => name === agentName)}
      value={draft.models?.[slot]}
      onChange={(selection) => updateDraft({ models: { ...draft.models, [slot]: selection } })}
    />
  );

  const [first, second] = draft.commands;
  const terminals = (
    <>
      <div className="columns">
        <TextField
          mono
          label={t('command', { number: 1 })}
          placeholder={t('yourShell')}
          value={first}
          onChange={(text) => updateDraft({ commands: [text, second] })}
        />
        <TextField
          mono
          label={t('command', { number: 2 })}
          placeholder={t('yourShell')}
          value={second}
          onChange={(text) => updateDraft({ commands: [first, text] })}
        />
      </div>
      <Disclosure title={t('customPrompt')} open={Boolean(project?.customPrompt) || hadPromptDraft}>
        <p className="hint">{t('customPromptHint')}</p>
        <CustomPromptFields value={prompt.values} onChange={prompt.setFields} />
      </Disclosure>
    </>
  );

  return (
    <FormDialog wide title={t('title')} action={t('start')} submit={createTask} onDone={openTask}>
      <Choices
        label={t('mode')}
        choices={modes.map((mode) => ({ value: mode, title: tCommon(`mode.${mode}`), text: t(`modes.${mode}`) }))}
        value={draft.mode}
        onChange={(mode) => updateDraft({ mode })}
      />
      <div className="columns">
        <Select label={t('project')} value={draft.project} onChange={selectProject}>
          {projects.map((each) => (
            <option key={each.id} value={each.id} disabled={!each.available || isUnreachable(machines, each.machine)}>
              {getProjectLabel(each)}
            </option>
          ))}
        </Select>
        <TextField
          label={t('taskTitle')}
          placeholder={t('optional')}
          maxLength={MAX_TITLE_LENGTH}
          value={draft.title}
          onChange={(title) => updateDraft({ title })}
        />
      </div>
      {isCustom ? terminals : collaboration}
      <Checkbox
        label={t('worktree')}
        hint={t(conversation ? 'worktreeExcluded' : isDirectoryInUse ? 'folderInUse' : 'worktreeHint')}
        checked={worktree}
        disabled={Boolean(conversation)}
        onChange={(checked) => updateDraft({ worktree: checked })}
      />
      {worktree && (
        <BranchFields
          project={draft.project}
          base={draft.base ?? ''}
          branch={draft.branch ?? ''}
          onChange={updateDraft}
        />
      )}
      <Disclosure title={t(isCustom ? 'subdirectory' : 'options')}>
        {!isCustom && (
          <>
            {renderModelFields('planner', planner)}
            {renderModelFields('executor', executor)}
          </>
        )}
        {project && (
          <SubdirectoryField
            project={project}
            value={(conversation ? chosen?.subdirectory : draft.subdirectory) ?? ''}
            disabled={Boolean(conversation)}
            onChange={(subdirectory) => updateDraft({ subdirectory })}
          />
        )}
      </Disclosure>
      {!isCustom && (
        <Disclosure title={t('existing')} onToggle={setPickerOpen}>
          {isPickerOpen && (
            <ConversationPicker
              project={draft.project}
              value={draft.conversation}
              onChange={(row) => updateDraft({ chosen: row, conversation: row?.id ?? '' })}
            />
          )}
          <TextField
            mono
            label={t('uuid')}
            hint={t('uuidHint')}
            value={draft.conversation}
            onChange={(text) => updateDraft({ conversation: text })}
          />
        </Disclosure>
      )}
    </FormDialog>
  );
}
