import { defineMessages } from '../i18n/i18n.ts';

const en = {
  behind_one: '{{count}} commit behind {{base}}',
  behind_other: '{{count}} commits behind {{base}}',
  conflictCount_one: '{{count}} file conflicts',
  conflictCount_other: '{{count}} files conflict',
  merging: 'Merge in progress',
  resolved: 'Commit concludes it',
  update: 'Update',
  showConflicts: 'Conflicts',
  title: 'Update from {{base}}',
  text: 'Merges the new commits of {{base}} into this branch. Uncommitted work stays uncommitted.',
  done: 'The branch has every commit of {{base}}.',
  wouldConflict: 'These files would conflict with {{base}}.',
  unresolved: 'These files still have conflicts. Resolve them in an editor, or ask the pair.',
  resolve: 'Ask the pair to resolve',
  resolveText:
    'The merge stays in progress, and the planner gets the conflicts as a request. Review its round, then press Commit.',
  asked: 'The planner is asked to resolve the conflicts.',
};

export type Texts = typeof en;
export const useMessages = defineMessages('update', en);
