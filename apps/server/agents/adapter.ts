import type { DialogKind, ScreenKind } from '#machines/vocabulary';
import type { Launch, LaunchResult } from '#protocol/host';
import type { Screen } from '#protocol/screen';
import type { ConversationAdapter } from './conversation-adapter.ts';
import type { SandboxProvider } from './sandbox-provider.ts';
import type { SignalSourceFactory } from './signals.ts';

export interface LaunchRequest {
  /** The user's command, as the path at which it was found. */
  command: string;
  /** The user's own arguments. An adapter keeps them, unchanged and in order. */
  args: string[];
  /** The process's environment, including the Session's credentials. */
  env: Record<string, string>;
  cwd: string;
  /** The root of the working tree, if `cwd` is a subdirectory. The agent gets the same access to it as to `cwd`. */
  rootDirectory?: string;
  /** The Project has moved, so the record of a resumed Conversation can name a former path of `cwd`. */
  isRelocated?: boolean;
  isPlanner?: boolean;
  /** The role prompt. Unless it is a system prompt, it is absent when a Conversation is resumed. */
  role?: string;
  /** For a planner whose role is a system prompt, and that has no request: a prompt that creates its record. */
  firstPrompt?: string;
  /** The Conversation to resume. Planner only. */
  resume?: string;
  /** Where the Session Host receives this Session's OTLP logs. Planner only. */
  logEndpoint?: string;
  /** `workspace-message` as a command line, and the variables that it needs from the agent. */
  helper: { command: string; args: string[]; variables: string[] };
  /** A private directory for this Session's files. It is deleted when the Session ends. */
  sessionDirectory: string;
}

export interface LaunchCommand {
  args: string[];
  /** Added to the request's environment. */
  env?: Record<string, string>;
  /** What the Session's signal source needs, such as a directory. It is stored in the Session's private directory. */
  signalConfig?: Record<string, string>;
}

/** One way to recognise a screen. */
export interface ScreenRule {
  name: string;
  kind: Exclude<ScreenKind, 'unknown'>;
  dialog?: DialogKind;
  /** A description of the match condition. The inspector shows it beside the screen. */
  looksFor: string;
  /** Returns the matched text, such as a line, or undefined if the rule does not match. */
  match(screen: Screen): string | undefined;
}

/** Resolves to undefined if the Session was stopped before it could start. */
export type StartFunction = () => Promise<LaunchResult | undefined>;

/** Delays launches that must not run concurrently. */
export interface LaunchGate {
  launch(launch: Launch, start: StartFunction): ReturnType<StartFunction>;
}

export interface ScreenSource {
  /** Waits up to `timeoutMs` for a screen that is newer than `version`. */
  waitForScreenAfter(session: string, version: number, timeoutMs: number): Promise<Screen | undefined>;
}

/** Returns `args` with `value` selected, in place of any value that they select themselves. */
export type OptionSetter = (args: string[], value: string) => string[];

/** Everything that Tandem knows about one agent CLI. */
export interface Adapter {
  label: string;
  command: string;
  /** The shell command that installs the CLI. */
  installCommand?: string;
  /** Where a CLI without `installCommand` is downloaded. */
  downloadSite?: string;
  /** Matches the variables that the CLI sets for its child processes. An agent that inherits them acts as a subprocess. */
  childVariablePattern?: RegExp;
  /**
   * How the role reaches the agent: in the system prompt of every request, as a first prompt among the launch
   * arguments, or typed once its prompt shows.
   */
  role: 'systemPrompt' | 'argument' | 'typed';
  /**
   * For a CLI that shows an empty prompt before it processes the role prompt: how long an idle screen is classified as
   * loading, unless a working screen is seen first.
   */
  roleTimeoutMs?: number;
  /** How the agent reaches Tandem's tools. */
  tools: 'mcp' | 'shell';
  /** The size of a page of a tool's result, if the CLI truncates long results. */
  toolPageBytes?: number;
  /** How long the CLI needs between the echo of a paste and Enter, in milliseconds. */
  enterDelay: number;
  /** The bytes that submit a prompt, from the user's settings. Enter by default. */
  submitKey?: string;
  /** Tried in order, and the first match decides. A screen that matches none is `unknown`. */
  rules: ScreenRule[];
  /** The text of the question, on a screen whose dialog is `question`. */
  readQuestion?(screen: Screen): string | undefined;
  /** Whether `screen` shows that a background command runs, in a CLI that starts a turn when it ends. */
  showsBackgroundCommand?(screen: Screen): boolean;
  /** Whether Escape on `screen` has another function than to interrupt the turn, such as leaving Vim's insert mode. */
  consumesEscape?(screen: Screen): boolean;
  /** Whether `screen` lists a prompt of the user's that the CLI holds until its turn ends. */
  showsQueuedPrompt?(screen: Screen): boolean;
  /** Whether the agent's commands run in a sandbox, with these arguments. */
  isSandboxed(args: string[]): boolean;
  /** Returns the first unsupported option in `args`, with the reason. */
  findRejectedOption?(
    args: string[],
    context?: { command: string; isPlanner: boolean },
  ): { option: string; because: string } | undefined;
  /** The options with which a Task selects a model and an effort. `effortLevels` are suggestions for the page. */
  taskOptions?: { model?: OptionSetter; effort?: OptionSetter; effortLevels?: string[] };
  launch(request: LaunchRequest): LaunchCommand | Promise<LaunchCommand>;
  /** Called once per server. Every launch with this adapter passes through the gate. */
  createLaunchGate?(screens: ScreenSource): LaunchGate;
  /** Present if the CLI reports its turns or its usage. Without it, the screen alone decides a Session's state. */
  signals?: SignalSourceFactory;
  /** Present if the agent can plan. */
  conversation?: ConversationAdapter;
  /** The sandbox for the Project's check in a Task that this agent plans. */
  checkSandbox?: SandboxProvider;
}
