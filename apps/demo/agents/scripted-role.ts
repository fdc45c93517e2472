import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Delegation, Step, ToolResult } from './script.ts';
import { createDelegateCall, isSubtaskNotice, listReviewCalls, type ToolCall } from './scripted-delegation.ts';

type Call = (...call: ToolCall) => Promise<ToolResult>;

/** A call that was rejected with `TASK_NOT_READY`, to be repeated on the ready notification. */
let deferredCall: ToolCall | undefined;

/** Calls a tool with `wait`, and acts on the notice that it returns. */
async function callAndWait(call: ToolCall, steps: Step[], callTool: Call): Promise<string> {
  const [tool, input] = call;
  const { refused, text } = await callTool(tool, { ...input, wait: true });
  deferredCall = refused && text.startsWith('TASK_NOT_READY') ? call : undefined;
  if (refused) return text;
  return text.startsWith('[Tandem] ')
    ? handleNotice(text, steps, callTool)
    : 'I will review the result when Tandem wakes me.';
}

const findDelegation = (steps: Step[]) => steps.find(({ delegation }) => delegation)?.delegation;

/** Reviews each outcome, and waits on the last call. Without an outcome to review, it finishes. */
async function handleSubtaskNotice(
  notice: string,
  delegation: Delegation,
  steps: Step[],
  callTool: Call,
): Promise<string> {
  const calls = listReviewCalls(notice, delegation);
  const lastCall = calls.pop();
  for (const call of calls) await callTool(...call);
  if (lastCall) return callAndWait(lastCall, steps, callTool);

  const { refused, text } = await callTool('finish', delegation.result);
  return refused ? text : delegation.result.summary;
}

async function handleNotice(notice: string, steps: Step[], callTool: Call): Promise<string> {
  const delegation = findDelegation(steps);
  if (delegation && isSubtaskNotice(notice)) return handleSubtaskNotice(notice, delegation, steps, callTool);

  const [heading = ''] = notice.split('\n');
  const round = /round-\d+/.exec(heading)?.[0];
  if (!round) return deferredCall ? callAndWait(deferredCall, steps, callTool) : 'Understood.';
  const evidence = notice.includes(`\n# ${round}: `) ? notice : (await callTool('changes', { round })).text;

  if (heading.includes('`answer`')) {
    const text = steps.find(({ question }) => question && evidence.includes(question))?.answer;
    return text ? callAndWait(['answer', { round, text }], steps, callTool) : 'Only you can answer the question.';
  }

  const step = steps.find(({ report }) => evidence.includes(report));
  const verdict = step?.verdict ?? 'approved';
  const summary = step?.review ?? 'The diff does what was asked.';
  const next = step && verdict === 'changes-requested' ? steps[steps.indexOf(step) + 1]?.instruction : undefined;
  if (next) return callAndWait(['review', { round, verdict, summary, next }], steps, callTool);
  if (step?.delegation && verdict === 'approved') {
    const review = await callTool('review', { round, verdict, summary });
    return review.refused ? review.text : callAndWait(createDelegateCall(step.delegation), steps, callTool);
  }

  const { refused, text } =
    verdict === 'approved'
      ? await callTool('finish', { round, title: step?.title ?? 'Do what was asked', summary })
      : await callTool('review', { round, verdict, summary });
  return refused ? text : summary;
}

const runPlannerTurn = (prompt: string, steps: Step[], callTool: Call): Promise<string> =>
  prompt.startsWith('[Tandem] ')
    ? handleNotice(prompt, steps, callTool)
    : callAndWait(['dispatch', { instruction: steps[0]?.instruction ?? prompt }], steps, callTool);

const listExecutorSteps = (steps: Step[]): Step[] =>
  steps.flatMap((step) => (step.delegation ? [step, ...step.delegation.subtasks, step.delegation.repair] : step));

/** The step whose question the executor has asked. */
let blockedStep: Step | undefined;

async function runExecutorTurn(prompt: string, steps: Step[], callTool: Call): Promise<string> {
  const isAnswer = blockedStep !== undefined && /^\[Tandem\] (?!Round).*\n\n```/.test(prompt);
  const round = (isAnswer ? /(round-\d+)/ : /^\[Tandem\] Round (round-\d+)/).exec(prompt)?.[1];
  if (!round) return 'Understood.';

  const step = isAnswer
    ? blockedStep
    : listExecutorSteps(steps).find(({ instruction }) => prompt.includes(instruction));
  blockedStep = !isAnswer && step?.question ? step : undefined;
  if (blockedStep?.question) {
    const { refused, text } = await callTool('ask', { round, question: blockedStep.question });
    return refused ? text : blockedStep.question;
  }

  const files = step ? step.files : { [`${round}.txt`]: `The work of ${round}.\n` };
  for (const [path, content] of Object.entries(files ?? {})) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, content);
  }

  const summary = step?.report ?? `Wrote ${round}.txt.`;
  const report = await callTool('report', { round, status: step?.status ?? 'done', summary });
  return report.refused ? report.text : summary;
}

/** Runs one turn of this slot's role, and returns the agent's reply. */
export const runScriptedRole = process.env.TANDEM_SLOT === 'planner' ? runPlannerTurn : runExecutorTurn;
