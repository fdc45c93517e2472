import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MachineConfig } from '#protocol/machine';
import { UsageReport } from '#protocol/usage';
import { mergers } from '../../apps/server/remotes/mergers.ts';
import { translate } from '../../apps/server/remotes/translation.ts';

const parseDestination = (destination: string) => MachineConfig.shape.destination.safeParse(destination).data;

test('the forms of destination that ssh documents are accepted', () => {
  const destinations = ['big', 'me@big.example.com', 'me@corp@10.0.0.1', 'fe80::1', '::1', 'ssh://me@[::1]:2222'];
  expect(destinations.map(parseDestination)).toEqual(destinations);
});

test("no accepted destination has a shell's metacharacter, or a user or host that is an option", async () => {
  const unit = fc.constantFrom('ssh://', 'a', 'a', '1', ...'@-:. \n;$`\'"|&(%*\\/'.split(''));
  const property = fc.property(fc.string({ unit, maxLength: 6 }), (text) => {
    expect(parseDestination(text) ?? '').not.toMatch(/[\s;$`'"|&(%*\\]|^(ssh:\/\/)?-|@-[^@]*$/);
  });
  await fc.assert(property, { seed: 1, numRuns: 5000 });
});

test("usage is summed over machines, without the rows of another machine's Task", () => {
  const usage = { inputTokens: 3, cachedInputTokens: 1, outputTokens: 2, requestCount: 1 };
  const [projectId, localId, remoteId] = ['a', 'b', 'c'].map((digit) => digit.repeat(12));
  const createReport = (...ids: string[]) => ({
    days: 1,
    since: 0,
    total: usage,
    projects: [{ id: projectId, name: 'shop', path: '/shop', usage }],
    tasks: ids.map((id) => ({ id, title: '', projectId, usage })),
    taskCount: 1,
    agents: [{ agent: 'codex', label: 'Codex', usage }],
    quotas: [{ agent: 'codex', label: 'Codex', windows: [] }],
  });
  const context = { machine: 'big', claimTask: (id) => id !== localId, presentTask: (task) => task };
  const remoteReport = translate(context, UsageReport, createReport(localId, remoteId));

  expect(mergers.usageGet([createReport(localId), remoteReport], {})).toMatchObject({
    total: { inputTokens: 6 },
    projects: [{ id: projectId }, { id: `${projectId}@big`, machine: 'big' }],
    tasks: [{ id: localId }, { id: remoteId, projectId: `${projectId}@big` }],
    agents: [{ usage: { requestCount: 2 } }],
    quotas: [{ agent: 'codex' }, { machine: 'big' }],
  });
});
