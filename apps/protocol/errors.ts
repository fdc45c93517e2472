import { errorCatalog, type ErrorCode } from '#machines/error-catalog';
import { interpolatePlanner, type PlannerInfo } from './planner.ts';

/** What an error is about, for a client that can point to it. */
export interface ErrorTarget {
  /** The path of the input field that has the wrong value. */
  field?: string[];
  /** The Task that caused the error. */
  task?: { id: string; title: string };
}

/** The serialized form of an `AppError`. `message` is complete, in English; a page that translates uses `code` and `detail`. */
export interface ErrorBody {
  error: { code: ErrorCode; message: string; detail?: string; planner?: PlannerInfo; target?: ErrorTarget };
}

export const getErrorMessage = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export class AppError extends Error {
  readonly code: ErrorCode;
  /** A sentence that names the particular cause. It replaces the error catalog's default message. */
  readonly detail: string | undefined;
  /** The planner of the Task that the error is about, if the message names it. */
  readonly planner: PlannerInfo | undefined;
  readonly target: ErrorTarget | undefined;

  constructor(code: ErrorCode, detail?: string, planner?: PlannerInfo | null, target?: ErrorTarget) {
    const { message, next } = errorCatalog[code];
    super(`${detail ?? interpolatePlanner(message, planner)} ${interpolatePlanner(next, planner)}`);
    this.code = code;
    this.detail = detail;
    this.target = target;
    this.planner = (`${message}${next}`.includes('{{') && planner) || undefined;
  }

  get status(): number {
    return errorCatalog[this.code].status;
  }

  /** The error message with the next step for an agent. */
  get forAgent(): string {
    const { message, next, forAgent = next } = errorCatalog[this.code];
    return `${this.code}: ${this.detail ?? interpolatePlanner(message, this.planner)} ${interpolatePlanner(forAgent, this.planner)}`;
  }

  toJSON(): ErrorBody {
    const { code, message, detail, planner, target } = this;
    return { error: { code, message, detail, planner, target } };
  }
}
