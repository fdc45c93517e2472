import { PassThrough } from 'node:stream';
import { expect, onTestFinished, test, vi } from 'vitest';
import { confirm } from '../../apps/cli/confirm.ts';
import { withProgress } from '../../apps/cli/output.ts';

test('a progress line does not erase a question, and continues after its answer', async () => {
  const [stdin, stderr] = [0, 1].map(() => Object.assign(new PassThrough(), { isTTY: true, columns: 80 }));
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(stdin);
  vi.spyOn(process, 'stderr', 'get').mockReturnValue(stderr);
  const write = vi.spyOn(stderr, 'write');
  const readOutput = () => write.mock.calls.map(([text]) => text).join('');
  vi.spyOn(console, 'error').mockReturnValue();
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers().restoreAllMocks());

  await withProgress('Creating', async () => {
    const answer = confirm('Not a repository.', 'Run git init?');
    vi.advanceTimersByTime(1000);
    expect(readOutput()).toMatch(/^(?![^]*Creating)[^]*Run git init\?/);
    stdin.write('y\n');
    expect(await answer).toBe(true);
    vi.advanceTimersByTime(1000);
    expect(readOutput()).toContain('Creating');
  });
});
