import type { Release } from '../../catalog/release.js';
import type { Mend } from '../../edit/change.js';
import type { Finding, Report } from '../../findings/finding.js';
import { notChecked } from '../../findings/registry.js';
import type { Settings } from '../settings.js';
import type { Step } from '../step.js';

export function findMends(_step: Step): Mend[] {
  return [];
}

export function findHazards(_step: Step): Report & { oneTimeArgs: string[] } {
  const message = 'What each release breaks in the inventory.';
  return { findings: [], notChecked: [notChecked('value-unknown', message)], oneTimeArgs: [] };
}

export function knownBroken(_release: Release, _kubeVersion: string, _settings: Settings): Finding | undefined {
  return undefined;
}
