import { recordCommand, shellLine } from '../../model/shell.js';
import { describeState } from '../../model/state.js';
import { listWords } from '../../model/words.js';
import { findingsForTerminal } from '../../render/findings.js';
import { renderTable } from '../../render/table.js';
import { joinSections, plain, type Terminal, wrap } from '../../render/terminal.js';
import type { Initialised } from './init.js';

function describeOutcome({ outcome, files }: Initialised): string {
  if (outcome === 'unchanged')
    return 'Nothing was written: kplan.yaml is there, and init changes no entry of the record.';
  if (outcome === 'dry-run') return 'Dry run: nothing was written.';
  return `Wrote ${listWords(files.map(({ path }) => path))}. Commit ${files.length > 1 ? 'them' : 'it'}.`;
}

/** `flags` are those that the next command needs too. */
export function initForTerminal(result: Initialised, terminal: Terminal, flags: readonly string[]): string {
  const { outcome, files, clusters, findings } = result;
  const { paint, width } = terminal;
  const rows = clusters.map(({ name, inventory, start }) =>
    [name, start ? describeState(start) : 'not known', inventory.join(', ')].map(plain),
  );
  const assumed = findings.filter(({ severity }) => severity === 'info');
  const [first, second] = clusters;
  const correction = `If an edit was merged and never run, or a start is wrong: ${recordCommand(second ? 'NAME' : (first?.name ?? 'NAME'))}`;
  return joinSections([
    ...(outcome === 'dry-run'
      ? files.map(({ path, text }) => [
          paint('bold', plain(path)),
          ...text
            .trimEnd()
            .split('\n')
            .map((line) => `  ${plain(line)}`.trimEnd()),
        ])
      : []),
    [renderTable([['cluster', 'last ran', 'inventory'].map((name) => paint('bold', name)), ...rows], 2)],
    assumed.length > 0
      ? [
          paint('bold', 'Assumed'),
          ...[...assumed.map(({ message }) => message), correction].map((text) => wrap(plain(text), width, '  - ')),
        ]
      : [],
    findingsForTerminal(findings, false, terminal),
    [
      paint('bold', plain(describeOutcome(result))),
      ...(outcome === 'written' ? [plain(`Next: ${shellLine(['kplan', second ? 'status' : 'path', ...flags])}`)] : []),
    ],
  ]);
}
