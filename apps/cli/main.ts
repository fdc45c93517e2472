#!/usr/bin/env node
/** `tandem`. npm only warns of a Node that is too old, which would then fail on the program's syntax. */
import { minimumNodeVersion } from '#protocol/version';

if (parseInt(process.versions.node) < minimumNodeVersion) {
  console.error(
    `Tandem needs Node.js ${minimumNodeVersion} or later, and ${process.execPath} is ${process.versions.node}.`,
  );
  process.exit(1);
}

await import('./program.ts');
