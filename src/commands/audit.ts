import { Command, Flags } from '@oclif/core';
import { askingFlags } from './cluster/flags.js';
import { chosenFormat, formatFlags } from './flags.js';

export class AuditCluster extends Command {
  static override summary = 'Show what a plan fixes, what stays vulnerable, and which add-ons it outgrows.';
  static override description =
    'For the present state and each run: known vulnerabilities, ends of life and supported Kubernetes ranges. Exits 1 when a run breaks what an add-on requires, or for --fail-on.';
  static override examples = [
    { description: 'For a security review', command: 'kplan audit --cluster prod --format markdown' },
    {
      description: 'With the add-ons and node systems that the cluster shows',
      command: 'kplan audit --cluster prod --live',
    },
    { description: 'In CI', command: 'kplan audit --fail-on critical --format sarif > audit.sarif' },
    { description: 'With no inventory', command: 'kplan audit --component runc@1.1.11 --component rook@1.15.3' },
  ];
  static override flags = {
    ...askingFlags,
    ...formatFlags('terminal', 'markdown', 'json', 'sarif'),
    live: Flags.boolean({
      exclusive: ['snapshot'],
      description: 'Ask the cluster for its add-ons and nodes. --context and --kubeconfig imply it.',
    }),
    component: Flags.string({
      multiple: true,
      multipleNonGreedy: true,
      exclusive: [
        ...Object.keys(askingFlags).filter((name) => !['ignore', 'verbose', 'timeout'].includes(name)),
        'live',
      ],
      helpValue: 'NAME@VERSION',
      description: 'Audit this, in place of a cluster.',
    }),
    'fail-on': Flags.option({
      options: ['critical', 'high', 'medium', 'low'] as const,
      description: 'Exit 1 if the present state has a vulnerability of this severity or worse.',
    })(),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(AuditCluster);
    await (await import('./auditing.js')).answerAudit(flags, chosenFormat(flags));
  }
}
