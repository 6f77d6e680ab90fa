import { describeState, sameState } from '../../model/state.js';
import { findingsForTerminal } from '../../render/findings.js';
import { joinSections, plain, wrap, type Terminal } from '../../render/terminal.js';
import type { Recorded } from './record.js';

export function recordForTerminal(
  { cluster, file, changed, from, to, history, findings }: Recorded,
  terminal: Terminal,
): string {
  const was = !from
    ? ''
    : sameState(from, to)
      ? ', with the settings that the inventory has now'
      : ` (it was at ${describeState(from)})`;
  const line = changed
    ? `Recorded ${cluster} at ${describeState(to)}${was}${history ? `, as of ${history.at}` : ''}. Commit ${file}.`
    : `${cluster} is recorded at ${describeState(to)} already. Nothing was written.`;
  return joinSections([findingsForTerminal(findings, false, terminal), [wrap(plain(line), terminal.width)]]);
}
