import { onTestFinished } from 'vitest';
import { isSaved, Lab, type State } from '../rig/lab.js';
import { install } from './install.js';
import { initialise, prepare } from './kplan.js';
import { upgrade } from './upgrade.js';

/** Brings the lab to a saved state. A state that no earlier run has saved is made first. */
export async function goTo(lab: Lab, state: State): Promise<void> {
  if (!isSaved('installed')) await install(lab);
  if (!isSaved(state)) {
    await lab.load('installed');
    await initialise(lab);
    await prepare(lab);
    await upgrade(lab);
  }
  await lab.load(state);
}

/** A lab in that state, which stops when the test ends. */
export async function startLab(state: State): Promise<Lab> {
  const lab = await Lab.open();
  onTestFinished(() => lab.close());
  await goTo(lab, state);
  return lab;
}
