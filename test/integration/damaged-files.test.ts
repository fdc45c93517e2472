import { existsSync, readFileSync, readlinkSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../support/store.ts';
import { createTestTandem } from '../support/running.ts';

async function expectDoctorProblem(tandem, cause) {
  const { ok, findings } = await tandem.runCliJson('doctor');
  expect(ok).toBe(false);
  expect(findings).toContainEqual(
    expect.objectContaining({ outcome: 'problem', detail: expect.stringMatching(cause) }),
  );
}

test('a config.json that is a dangling symlink is named, launches nothing and is not replaced', async () => {
  const tandem = createTestTandem();
  const [path, target] = [join(tandem.dataDirectory, 'config.json'), join(tandem.rootDirectory, 'missing.json')];
  rmSync(path);
  symlinkSync(target, path);
  const cause = /config\.json is a symbolic link to \S+missing\.json/;

  await expectDoctorProblem(tandem, cause);
  await tandem.start();
  await expect(tandem.createTask()).rejects.toThrow(cause);
  await expect(tandem.api('settingsSave', {})).rejects.toThrow(cause);
  expect((await tandem.runCli(['--no-open'])).stdout).toMatch(cause);
  expect([readlinkSync(path), existsSync(target)]).toEqual([target, false]);
});

const PAGE_BYTES = 4096;

test.each<[string, (path: string) => void]>([
  ['has 0 bytes', (path) => writeFileSync(path, '')],
  ['is truncated', (path) => writeFileSync(path, readFileSync(path).subarray(0, 3 * PAGE_BYTES))],
  ['has a damaged page', (path) => writeFileSync(path, readFileSync(path).fill(7, 6 * PAGE_BYTES, 7 * PAGE_BYTES))],
  [
    'is a dangling symlink',
    (path) => {
      rmSync(path);
      symlinkSync(`${path}.missing`, path);
    },
  ],
  [
    'is missing beside its write-ahead log',
    (path) => {
      rmSync(path);
      writeFileSync(`${path}-wal`, 'frames');
    },
  ],
])('a tandem.db that %s is named, and left untouched', async (_, damageFile) => {
  const tandem = createTestTandem();
  const path = join(tandem.dataDirectory, 'tandem.db');
  openStore(tandem.dataDirectory).database.close();
  damageFile(path);
  const readFiles = () => [path, `${path}-wal`].map((file) => existsSync(file) && readFileSync(file, 'base64'));
  const originalFiles = readFiles();

  const { error } = await tandem.runCliJson('--port', '0', '--no-open');
  expect(error).toMatchObject({ code: 'DATABASE_DAMAGED', message: expect.stringContaining('tandem.db') });
  await expectDoctorProblem(tandem, /tandem\.db/);
  expect(readFiles()).toEqual(originalFiles);
});
