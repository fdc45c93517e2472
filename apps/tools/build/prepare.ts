// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when it installs from Git.
import { lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import manifest from '#package' with { type: 'json' };
import { buildIfOutdated, installPackages, root } from './setup.ts';

/**
 * With `npm install --global git+…`, the flag leaks into the clone's own install. That leaves a link to the clone where
 * the package is to go, and npm then unpacks into the clone, deletes it, and reports success.
 */
function unlinkGlobalTarget() {
  const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global: isGlobal, npm_config_global_prefix: prefix } = process.env;
  if (!isInClone || isGlobal !== 'true' || !prefix) return;

  const target = join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', manifest.name);
  if (!lstatSync(target, { throwIfNoEntry: false })?.isSymbolicLink() || realpathSync(target) !== realpathSync(root))
    return;
  unlinkSync(target);
  mkdirSync(target);
}

installPackages();
buildIfOutdated();
unlinkGlobalTarget();
