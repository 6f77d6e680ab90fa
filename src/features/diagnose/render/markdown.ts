import { capitalise } from '../../../model/words.js';
import { findingForMarkdown } from '../../../render/findings.js';
import { notCheckedForMarkdown } from '../../../render/not-checked.js';
import { markdownBlock, markdownCode, markdownTable, markdownText } from '../../../render/markdown.js';
import { joinSections, plain } from '../../../render/terminal.js';
import type { Diagnosis } from '../diagnose.js';
import { headline, hostTable, lookLine, movedSentence, shownOf, whereFailed } from './words.js';

function block(lines: readonly string[], language: string): string[] {
  return lines.length > 0 ? [markdownBlock(lines.map(plain).join('\n'), language)] : [];
}

function table(head: readonly string[], rows: readonly string[][]): string[] {
  return rows.length > 0
    ? [
        markdownTable(
          head.map(capitalise),
          rows.map((row) => row.map(markdownText)),
        ),
      ]
    : [];
}

function section(title: string, ...parts: string[][]): string[][] {
  return parts.flat().length > 0 ? [[`### ${title}`], ...parts] : [];
}

export function diagnosisForMarkdown(diagnosis: Diagnosis, verbose: boolean = false): string {
  const { outcome, lastTask, look, advice, resume, notChecked } = diagnosis;
  const { failures, findings, slowest, leftOut } = shownOf(diagnosis, verbose);
  const { head, rows } = hostTable(diagnosis, verbose);
  const sentence = (text: string | undefined): string[] => (text ? [markdownText(text)] : []);
  const stops = failures.flatMap((failure) => {
    const { task, message, link } = failure;
    const words = [task && markdownCode(task), markdownText(whereFailed(failure)), link && `([source](${link}))`];
    return [[words.filter(Boolean).join(' ')], block(message ? message.split('\n') : [], 'text')];
  });
  return joinSections([
    [`## ${outcome.toUpperCase()}: ${markdownText(headline(diagnosis))}`],
    ...section('Where it stopped', ...stops, lastTask ? [`The last task is ${markdownCode(lastTask)}.`] : []),
    ...section(
      outcome === 'failed' ? 'Why' : 'Findings',
      findings.map(findingForMarkdown),
      sentence(leftOut),
      block(look.map(lookLine), 'sh'),
    ),
    ...section('Nodes', table(head, rows), rows.length > 0 ? sentence(movedSentence(diagnosis)) : []),
    ...section('Slowest tasks', table(['time', 'task'], slowest)),
    ...section(
      'How to go on',
      sentence(advice.join(' ')),
      block(
        resume.flatMap(({ why, line }) => [`# ${why}`, line]),
        'sh',
      ),
    ),
    ...section('Not checked', notCheckedForMarkdown(notChecked, verbose)),
  ]);
}
