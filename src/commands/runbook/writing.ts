import { existsSync } from 'node:fs';
import { valuesOf } from '../../ansible/arguments.js';
import { namesSetBy } from '../../features/runbook/ansible-arguments.js';
import { makeRunbook } from '../../features/runbook/make.js';
import { refuseBadOptions } from '../../features/runbook/options.js';
import type { RunbookOptions } from '../../features/runbook/request.js';
import type { Runbook } from '../../features/runbook/runbook.js';
import { writeSecretsFile } from '../../features/runbook/secret-words.js';
import { notChecked } from '../../findings/finding.js';
import { isWaived } from '../../findings/waivers.js';
import { expandPath } from '../../repository/ansible-config.js';
import { withoutGivenVersion } from '../../run/command.js';
import type { PlanFlags } from '../flags.js';
import { openWorkspace, repeatedFlags } from '../workspace.js';

export { readPlaybook } from '../../workspace/playbooks.js';
export { runbookJson } from '../../features/runbook/render/json.js';
export { recoveryForMarkdown, runbookForMarkdown } from '../../features/runbook/render/markdown.js';
export { runbookForShell } from '../../features/runbook/render/script.js';

function isReadable(extraVars: string): boolean {
  if (!extraVars.startsWith('@')) return namesSetBy(extraVars) !== undefined;
  return existsSync(expandPath(extraVars.slice(1), process.env));
}

export async function runbookFromFlags(
  given: PlanFlags & { kubeconfig?: string; context?: string },
  options: RunbookOptions,
): Promise<Runbook> {
  const { kubeconfig, context } = given;
  refuseBadOptions(options);
  // An -e after -- outranks the inventory like any other, so the plan and the runbook's kplan steps must see it.
  const passed = valuesOf(options.ansibleArgs, '--extra-vars');
  const extraVars = [...(given['extra-vars'] ?? []), ...passed.filter(isReadable)];
  const flags = { ...given, 'extra-vars': extraVars };
  const workspace = await openWorkspace(flags);
  const runbook = await makeRunbook(workspace, options, {
    flags: repeatedFlags({ ...flags, 'extra-vars': withoutGivenVersion(extraVars) }, 'cluster', 'waivers'),
    namesCluster: flags.cluster !== undefined || flags.inventory !== undefined,
    kubeconfig,
    context,
  });
  if (!passed.every(isReadable)) {
    const message = 'What an -e after -- sets: its file is missing, or it is neither key=value nor JSON.';
    runbook.notChecked.push(
      notChecked('argument-not-read', message, !isWaived('argument-not-read', workspace.options.waivers)),
    );
  }
  writeSecretsFile(runbook);
  return runbook;
}
