import { type Finding, isBlocking, type NotChecked } from '../findings/finding.js';
import { listWords } from '../model/words.js';
import { plain } from './terminal.js';

type Level = 'error' | 'warning' | 'notice';

export interface Annotation {
  level: Level;
  title: string;
  message: string;
  file?: string;
  line?: number;
}

const LEVELS: readonly Level[] = ['error', 'warning', 'notice'];

/** As the runner decodes it. A line break is the only way for text to start a workflow command of its own. */
function escapeData(text: string): string {
  return text.split('\n').map(plain).join('\n').replaceAll('%', '%25').replaceAll('\n', '%0A');
}

function escapeProperty(text: string): string {
  return escapeData(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
}

export function workflowCommand({ level, title, message, file, line }: Annotation): string {
  const properties = Object.entries({ file, line: file === undefined ? undefined : line, title }).flatMap(
    ([key, value]) => (value === undefined ? [] : `${key}=${escapeProperty(String(value))}`),
  );
  return `::${level} ${properties.join(',')}::${escapeData(message)}`;
}

export function annotate(finding: Finding, clusters: readonly string[]): Annotation {
  const { code, severity, message, remedy, waiverReason, file, line } = finding;
  const level = isBlocking(finding) ? 'error' : severity === 'info' ? 'notice' : 'warning';
  const title = clusters.length > 0 ? `${code} (${listWords(clusters, 3)})` : code;
  return {
    level,
    title,
    file,
    line,
    message: [message, remedy, waiverReason && `Waived: ${waiverReason}`].filter(Boolean).join('\n'),
  };
}

/** The worst first, with each gap that could hide a blocker, and the verdict last. */
export function forGithub(
  annotations: readonly Annotation[],
  notChecked: readonly NotChecked[],
  lastLine: string,
): string {
  const gaps = notChecked.flatMap(({ code, message, affectsVerdict }): Annotation[] =>
    affectsVerdict ? [{ level: 'warning', title: code, message: `Not checked: ${message}` }] : [],
  );
  const all = [...annotations, ...gaps].sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  return [...all.map(workflowCommand), lastLine].join('\n');
}
