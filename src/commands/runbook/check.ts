import { Args, Command, Flags } from '@oclif/core';
import { KplanError } from '../../model/errors.js';
import { askingFlags } from '../cluster/flags.js';
import { answer, statusOf, terminal } from '../output.js';

const STAGES = ['start', 'ready', 'cordons'] as const;

const PASSED = {
  start: 'The run is still the next one.',
  ready: 'The pin and the inventory are those of the run.',
  cordons: 'No node was left cordoned that the run would not drain.',
};

export class CheckRunbook extends Command {
  static override summary = "Check that a runbook's run may go on. Runbooks call this themselves.";
  static override description =
    '`start`: the record has not moved past the run. `ready`: the pin and the inventory are also those of the run. `cordons`: no node has been cordoned since the snapshot. Exits 1 if not.';
  static override examples = [
    {
      description: 'Before the playbook',
      command: 'kplan runbook check ready --from-tag v2.30.0 --from 1.34.3 --to-tag v2.31.0 --to 1.35.4',
    },
    { description: 'Before a resume', command: 'kplan runbook check cordons --before before.json' },
  ];
  static override args = {
    stage: Args.custom<(typeof STAGES)[number]>({ options: [...STAGES], description: 'What to check.' })({
      required: true,
    }),
  };
  static override flags = {
    ...askingFlags,
    before: Flags.string({ helpValue: 'FILE', description: 'The snapshot from before the run, for cordons.' }),
    hosts: Flags.string({ helpValue: 'DIGEST', description: 'Stands for the hosts that a split run was written for.' }),
  };

  async run(): Promise<void> {
    const { args, flags } = await this.parse(CheckRunbook);
    const { stage } = args;
    const { before = '' } = flags;
    if (stage === 'cordons' && before === '') throw new KplanError('usage', 'cordons needs --before FILE.');
    const { requestFromFlags } = await import('../cluster/asking.js');
    const { checkRun } = await import('../../features/runbook/check.js');
    const { findingForTerminal } = await import('../../render/findings.js');
    const { workspace, source } = await requestFromFlags(flags);
    const findings = await checkRun(
      workspace,
      stage === 'cordons' ? { stage, before, source } : { stage, hosts: flags.hosts },
    );
    const report = { findings, notChecked: [] };
    const text = (): string => findings.map((each) => findingForTerminal(each, terminal())).join('\n') || PASSED[stage];
    await answer(report, undefined, { text }, statusOf(report));
  }
}
