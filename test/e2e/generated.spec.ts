/** A sample of the paths that were generated from the charts, with the user's commands performed on the page. */
import { blockerCatalog } from '#machines/blocker-catalog';
import { selectPermissions } from '#machines/selectors/permissions';
import { selectBlockers } from '#machines/selectors/blockers';
import { loadStoredPaths } from '../model/paths.ts';
import { runConformanceTest } from '../model/conformance/run-test.ts';
import { getButton, expect, getStateBadge, test, getWhyLine } from '../support/browser.ts';

const labels = {
  close: /^Close$/,
  reopen: /^(Reopen|Recover executor)$/,
  continue: /^Continue startup$/,
  restart: /^Restart Pair$/,
  restartEnded: /^Restart terminal$/,
  return: /^Return to saved conversation$/,
  archive: /^Archive$/,
  unarchive: /^Unarchive$/,
  tell: /^Tell Codex$/,
  nudge: /^Ask for a report$/,
};

/** A rejected action has no control on the page. The menu is checked for that after every step. */
function omitRejectedSteps(path) {
  const commandResults = path
    .runModel()
    .filter(({ steps: [{ ruling, reactions }] }) => !ruling || reactions.length > 0);
  return { ...path, length: commandResults.length, runModel: () => commandResults };
}

const findLongestPath = (name) =>
  loadStoredPaths()
    .filter(({ scenario }) => scenario.name === name)
    .map(omitRejectedSteps)
    .sort((a, b) => b.length - a.length)[0];

function isOffered(action, { system, derived }) {
  const permission = selectPermissions(system, derived, false)[action];
  // Reopen also opens the dialog that asks for a UUID.
  return permission.allowed ? !permission.repeat : action === 'reopen' && permission.code === 'CONVERSATION_REQUIRED';
}

async function chooseAction(page, { type }, { processes }) {
  await getButton(page, 'Task actions').click();
  await page.getByRole('menuitem', { name: labels[type] }).click();
  const needsConfirmation = type === 'close' || (['restart', 'archive'].includes(type) && processes.length > 0);
  if (needsConfirmation) await page.getByRole('dialog').getByRole('button', { name: labels[type] }).click();
}

async function expectShown(page, modelState) {
  const { system, derived } = modelState;
  await expect(getStateBadge(page)).toHaveText(new RegExp(`^${derived.state.replace('_', ' ')}$`, 'i'));

  const [blocker] = selectBlockers(system, derived);
  await expect(getWhyLine(page)).toHaveAttribute('data-waiting', String(blocker !== undefined));
  for (const fragment of blocker ? blockerCatalog[blocker.code].reason.split(/{{\w+}}/) : []) {
    await expect(getWhyLine(page)).toContainText(fragment);
  }

  await getButton(page, 'Task actions').click();
  await expect(page.getByRole('menuitem', { name: 'Rename' })).toBeVisible();
  for (const [action, name] of Object.entries(labels)) {
    await expect(page.getByRole('menuitem', { name }), action).toHaveCount(Number(isOffered(action, modelState)));
  }
  await page.keyboard.press('Escape');
  await expect(page.getByRole('menu')).toBeHidden();
}

for (const name of ['live-startup', 'live-identity', 'live-faults']) {
  test(`the page agrees with the model after every command of a ${name} path`, async ({ page, tandem, open }) => {
    await runConformanceTest(tandem, findLongestPath(name), {
      async tryExecute({ steps: [{ event, before }] }) {
        const isOnPage = event.type in labels && !event.conversation;
        if (isOnPage) await chooseAction(page, event, before);
        return isOnPage;
      },
      async afterCommand({ steps: [{ event }], modelState }, id) {
        if (event.type === 'create') await open(`/tasks/${id}`);
        if (modelState.lifecycle !== 'deleted') await expectShown(page, modelState);
      },
    });
  });
}
