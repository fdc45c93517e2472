import type { TaskEvent } from '#machines/events';
import type { TextId } from '#machines/vocabulary';
import { createTextSubmission, type Submission } from '../runtime/apply.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { TaskViews } from './task-views.ts';

/** Returns functions that submit an event to a Task, with or without a text, and return the Task's view. */
export function createEventSubmitters(runtime: Runtime, views: TaskViews) {
  const submit = async (id: string, submission: Submission) =>
    views.get((await runtime.executeCommand(runtime.resolve(id).id, submission)).task);
  return {
    submit,
    submitEvent: (id: string, event: TaskEvent) => submit(id, { event }),
    submitEventWithText: (
      id: string,
      content: string,
      event: (text: TextId) => TaskEvent,
      metadata?: Submission['metadata'],
    ) => submit(id, { ...createTextSubmission(content, event), metadata }),
  };
}
