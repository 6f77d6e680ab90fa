import type { z } from 'zod';
import { groupBy, joined } from '../model/collections.js';
import { listWords } from '../model/words.js';
import { type Code, codeHas, CODES } from './codes.js';
import type { findingSchema, notCheckedSchema } from './schema.js';

export type Finding = z.infer<typeof findingSchema>;
export type NotChecked = z.infer<typeof notCheckedSchema>;
export type Severity = Finding['severity'];

export interface Report {
  findings: Finding[];
  notChecked: NotChecked[];
}

export function isBlocking(finding: Finding): boolean {
  return finding.severity === 'blocker' && finding.waived !== true;
}

const SEVERITY_ORDER: readonly Severity[] = ['blocker', 'warning', 'info'];

export function worstFirst<Found extends Finding>(findings: readonly Found[]): Found[] {
  return findings.toSorted((a, b) => SEVERITY_ORDER.indexOf(a.severity) - SEVERITY_ORDER.indexOf(b.severity));
}

export const VERDICTS = ['pass', 'fail', 'incomplete'] as const;
export type Verdict = (typeof VERDICTS)[number];

export function verdictOf({ findings, notChecked }: Report): Verdict {
  if (findings.some(isBlocking)) return 'fail';
  return notChecked.some(({ affectsVerdict }) => affectsVerdict) ? 'incomplete' : 'pass';
}

/** What could not be checked for several of them is listed once. */
export function mergeReports(reports: readonly Partial<Report>[]): Report {
  const notChecked = new Map<string, NotChecked>();
  for (const item of joined(reports.map((report) => report.notChecked ?? []))) {
    if (!notChecked.get(item.message)?.affectsVerdict) notChecked.set(item.message, item);
  }
  return { findings: joined(reports.map((report) => report.findings ?? [])), notChecked: [...notChecked.values()] };
}

/** Lists each item once, with the clusters that it concerns unless that is all of them. */
export function notCheckedOfClusters(clusters: readonly { name: string; notChecked: NotChecked[] }[]): NotChecked[] {
  const items = clusters.flatMap(({ name, notChecked }) => notChecked.map((item) => ({ name, item })));
  return [...groupBy(items, ({ item }) => `${item.affectsVerdict} ${item.message}`).values()].map((group) => {
    const [{ item }] = group;
    const names = [...new Set(group.map(({ name }) => name))];
    return names.length === clusters.length || item.code === 'vulnerability-data'
      ? item
      : { ...item, message: `${listWords(names)}: ${item.message}` };
  });
}

/** The same for one problem in two runs, or on two sides of a change. Wording and line numbers are no part of it. */
export function identityOf({ code, severity, variable, file, subject }: Finding): string {
  return JSON.stringify([code, severity, variable ?? file, subject]);
}

export function countOf(findings: readonly Finding[]): { blockers: number; warnings: number } {
  const warnings = findings.filter(({ severity, waived }) => severity === 'warning' && !waived).length;
  return { blockers: findings.filter(isBlocking).length, warnings };
}

export function finding(code: Code, details: Omit<Finding, 'code' | 'severity'> & { severity?: Severity }): Finding {
  const [usual] = CODES[code];
  const { severity = usual === 'not checked' ? 'warning' : usual, ...rest } = details;
  return { code, severity, ...rest };
}

export function notChecked(code: Code, message: string, affectsVerdict: boolean = false): NotChecked {
  return affectsVerdict ? { code, message, affectsVerdict } : { code, message };
}

/** A gap that almost every result has. `brief` stands for it in the one line that they share. */
export function usualGap(code: Code, message: string, brief: string): NotChecked {
  return { code, message, brief };
}

/** What a command with a narrower question than `path` still lists of a plan's gaps. */
export function gapsToList(notChecked: readonly NotChecked[]): NotChecked[] {
  return notChecked.filter(({ code, affectsVerdict }) => affectsVerdict || codeHas(code, 'alwaysListed'));
}
