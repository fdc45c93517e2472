import { createActor } from 'xstate';
import { recoveryMachine } from './recoveryMachine.ts';

/** A singleton, since the header, the menus, the palette and the inspector all offer Reopen. */
export const recovery = createActor(recoveryMachine).start();
