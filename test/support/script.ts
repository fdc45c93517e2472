import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export function writeScript(path: string, body: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}
