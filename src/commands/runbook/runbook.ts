import { Command, Flags } from '@oclif/core';
import { isBlocking } from '../../findings/finding.js';
import { KplanError } from '../../model/errors.js';
import { readShipped } from '../../model/package-root.js';
import { connectionFlags, splitArguments } from '../cluster/flags.js';
import { chosenFormat, formatFlags, planFlags } from '../flags.js';
import { answer, note, print } from '../output.js';

const PLAYBOOKS: Partial<Record<string, string>> = {
  'os-playbook': 'os-update.yml',
  'etcd-playbook': 'etcd-snapshot.yml',
  'traffic-playbook': 'traffic.yml',
};

const playbookFlags = {
  serial: Flags.string({ helpValue: 'N|N%', description: 'How many workers are drained at once. Defaults to 20%.' }),
  'batch-size': Flags.integer({
    min: 1,
    helpValue: 'N',
    description: 'Split each run with --limit, N workers a part.',
  }),
  confirm: Flags.boolean({ description: 'Have Kubespray ask before each batch of nodes.' }),
  pause: Flags.integer({
    min: 1,
    helpValue: 'SECONDS',
    description: 'Have Kubespray wait before each batch of nodes.',
  }),
  next: Flags.boolean({ description: 'Write only the next run.' }),
  'os-upgrade': Flags.boolean({ description: "Update each node's packages while it is drained." }),
};

export class WriteRunbook extends Command {
  static override summary = 'Write the plan as steps for an operator: a checklist or a script.';
  static override usage = 'runbook [FLAGS] [-- ANSIBLE_ARGUMENTS]';
  static override description =
    'Prints, and runs nothing. Secret arguments go to a private file. What follows -- goes to every Ansible command. Exits 1 when a run has a blocker.';
  static override examples = [
    { description: 'A checklist for a change ticket', command: 'kplan runbook --cluster prod > ticket.md' },
    {
      description: 'A script that takes ten workers at a time',
      command: 'kplan runbook --format sh --batch-size 10 --serial 2 -- --user ops > upgrade.sh',
    },
    {
      description: 'After a failure: the ways out, and how to restore etcd',
      command: 'kplan runbook --next --format recovery',
    },
    { description: 'A rolling OS update alone', command: 'kplan runbook --format os-playbook > os-update.yml' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('markdown', 'sh', 'recovery', ...Object.keys(PLAYBOOKS), 'json'),
    ...playbookFlags,
    // They are for the runbook's steps, so they go with a snapshot for the plan.
    kubeconfig: { ...connectionFlags.kubeconfig, exclusive: [] },
    context: { ...connectionFlags.context, exclusive: [] },
  };

  async run(): Promise<void> {
    const [own, ansibleArgs] = splitArguments(this.argv);
    const { flags } = await this.parse(WriteRunbook, own);
    const format = chosenFormat(flags);
    const writing = await import('./writing.js');
    const playbook = format && PLAYBOOKS[format];
    if (playbook) {
      const unused =
        Object.keys(playbookFlags).find((name) => name in flags) ?? (ansibleArgs.length > 0 ? '' : undefined);
      if (unused === undefined) return print(writing.readPlaybook(playbook));
      const remedy = 'Give arguments to ansible-playbook when you run it.';
      throw new KplanError('usage', `--format ${format} has no use for --${unused}. ${remedy}`);
    }
    const { serial, 'batch-size': batchSize, confirm, pause, 'os-upgrade': osUpgrade, next, verbose } = flags;
    const runbook = await writing.runbookFromFlags(flags, {
      serial,
      batchSize,
      confirm,
      pause,
      osUpgrade,
      next,
      ansibleArgs,
    });
    const blockers = [runbook, ...runbook.runs].flatMap(({ findings }) => findings).filter(isBlocking);
    await answer(
      runbook,
      format,
      {
        markdown: () => writing.runbookForMarkdown(runbook, verbose),
        sh: () => writing.runbookForShell(runbook, readShipped('runbook/functions.bash'), verbose),
        recovery: writing.recoveryForMarkdown,
        json: writing.runbookJson,
      },
      Number(blockers.length > 0),
    );
    if (format === 'sh' && blockers.length > 0)
      note(`The script stops at these blockers: ${[...new Set(blockers.map(({ code }) => code))].join(', ')}.`);
  }
}
