import type { TextId } from '#machines/vocabulary';
import type { StoredTask } from '../database/task-repository.ts';
import type { TextRepository } from '../database/text-repository.ts';

/** The id of the text that holds the checkpoint of the Git action `request`. */
export const getCheckpointId = (request: TextId): TextId => `${request}-checkpoint`;

/** True if the running Git action of `task` has begun to make changes. */
export const hasCheckpoint = (texts: TextRepository, { id, derived: { gitAction } }: StoredTask): boolean =>
  Boolean(gitAction && texts.read(id, getCheckpointId(gitAction.request)));
