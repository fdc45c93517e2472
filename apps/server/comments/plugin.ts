import { definePlugin } from '../http/plugin.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { TaskViews } from '../views/task-views.ts';
import type { CommentService } from './service.ts';

interface Dependencies {
  runtime: Runtime;
  comments: CommentService;
  views: TaskViews;
}

/** The user's comments on the lines of a diff. */
export function createCommentsPlugin({ runtime, comments, views }: Dependencies) {
  return definePlugin({
    routes: {
      commentList: ({ id }) => comments.getFeedback(runtime.resolve(id)),
      async commentAdd({ id, ...comment }) {
        await comments.add(runtime.resolve(id), comment);
        return comments.getFeedback(runtime.resolve(id));
      },
      commentEdit({ id, comment, text }) {
        comments.edit(runtime.resolve(id), comment, text);
        return comments.getFeedback(runtime.resolve(id));
      },
      commentDelete({ id, comment }) {
        comments.delete(runtime.resolve(id), comment);
        return comments.getFeedback(runtime.resolve(id));
      },
      commentSend: async ({ id, message }) => views.get(await comments.send(runtime.resolve(id), message)),
    },
  });
}
