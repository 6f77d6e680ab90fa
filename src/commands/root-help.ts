import { Help } from '@oclif/core';

/** The commands by what they are used for, in the order in which they are used. */
const USES: Record<string, string[]> = {
  'PLAN AND APPLY AN UPGRADE': [
    'init',
    'path',
    'apply',
    'rehearse',
    'runbook',
    'preflight',
    'diagnose',
    'verify',
    'record',
  ],
  'REVIEW A PULL REQUEST': ['review'],
  'SCHEDULE A FLEET': ['status', 'schedule'],
};

export class RootHelp extends Help {
  protected override async showRootHelp(): Promise<void> {
    const summaries = new Map([
      ...this.sortedTopics.map(({ name, description }) => [name, description] as const),
      ...this.sortedCommands.map(({ id, summary }) => [id, summary] as const),
    ]);
    const names = [...summaries.keys()].filter((name) => !name.includes(':'));
    const others = names.filter((name) => !Object.values(USES).flat().includes(name)).sort();
    const width = Math.max(...names.map((name) => name.length));
    this.log(`${this.formatRoot()}\n`);
    for (const [title, commands] of Object.entries({ ...USES, 'OTHER COMMANDS': others })) {
      const rows = commands.map((name) => [name.padEnd(width), summaries.get(name)]);
      this.log(`${this.section(title, this.renderList(rows, { indentation: 2, spacer: '\n' }))}\n`);
    }
    this.log('Start with `kplan path` in your inventory repository. Each command has --help.');
  }
}
