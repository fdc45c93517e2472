// `npm start [-- DIR]`: installs and builds what is missing, then runs `tandem` where the command was typed.
import { buildIfOutdated, installPackages } from './setup.ts';

installPackages();
buildIfOutdated();

process.chdir(process.env.INIT_CWD ?? '.');
await import(new URL('../../../dist/tandem.js', import.meta.url).href);
