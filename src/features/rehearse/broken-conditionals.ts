import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Settings } from '../../inventory/settings.js';
import type { ClusterView } from '../../repository/cluster.js';
import { copyOf } from '../../repository/pins/move-pin.js';
import { playbookCall } from '../../run/command.js';
import { type Invocation, leadingPin } from '../../run/playbook-folder.js';

const VARIABLE = 'ANSIBLE_ALLOW_BROKEN_CONDITIONALS';

function settingOfRelease(kubespray: string): string | undefined {
  const file = join(kubespray, 'ansible.cfg');
  const sections = existsSync(file) ? readFileSync(file, 'utf8').split(/^(?=\[)/m) : [];
  const defaults = sections.find((section) => section.startsWith('[defaults]')) ?? '';
  return /^allow_broken_conditionals[ \t]*[=:][ \t]*(\w+)/im.exec(defaults)?.[1];
}

/** Whether ansible-core 2.19 takes a condition that is not a boolean, by the ansible.cfg that the real run loads. */
export function allowsBrokenConditionals(
  view: ClusterView,
  settings: Settings,
  invocation: Invocation,
  kubespray: string,
): boolean {
  const { environment } = playbookCall(view, settings, invocation);
  const pin = leadingPin(view.pins);
  const loadsOwnFile =
    environment.ANSIBLE_CONFIG !== undefined ||
    pin?.kind === 'galaxy' ||
    (pin?.configId !== undefined && copyOf(pin, undefined, settings.knowledge).keepsConfig);
  const inFile = loadsOwnFile
    ? view.ansibleConfig?.settings.get('defaults.allow_broken_conditionals')
    : settingOfRelease(kubespray);
  return /^(?:1|t|true|y|yes|on)$/i.test(environment[VARIABLE] ?? process.env[VARIABLE] ?? inFile ?? '');
}
