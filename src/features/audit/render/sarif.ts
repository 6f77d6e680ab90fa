import type { Location, Log, ReportingDescriptor, Result } from 'sarif';
import type { Severity } from '../../../knowledge/projects.js';
import type { Finding } from '../../../findings/finding.js';
import type { Audit } from '../result.js';
import * as words from './words.js';

/** Code scanning sorts by a score, and the data has only its band. */
const SCORES: Partial<Record<Severity, string>> = { critical: '9.0', high: '7.0', medium: '4.0', low: '0.1' };
const LEVELS = {
  critical: 'error',
  high: 'error',
  medium: 'warning',
  low: 'note',
  unknown: 'warning',
  blocker: 'error',
  warning: 'warning',
  info: 'note',
} as const;

type Place = Pick<Finding, 'file' | 'line'>;

export interface SarifPlaces {
  /** The pin, which chooses each version that no line of the inventory does. */
  pin: Place | undefined;
  fromRoot: (file: string) => string | undefined;
}

/** A brace is a placeholder there, and a bracket a link. */
function message(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, '$&$&').replace(/[[\]]/g, '\\$&') };
}

/** GitHub refuses a result with no file. With no repository at all, the name stands for one. */
function locationsOf(own: Place, name: string, { pin, fromRoot }: SarifPlaces): Location[] {
  const [{ path, line } = { path: name, line: 1 }] = [own, pin ?? {}].flatMap(({ file, line: at = 1 }) => {
    const inside = file && fromRoot(file);
    return inside ? { path: inside, line: at } : [];
  });
  const uri = path.split('/').map(encodeURIComponent).join('/');
  return [
    { logicalLocations: [{ name }], physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } },
  ];
}

/** One result for each advisory of the present state, and for each finding about ranges and ends of life. */
export function auditForSarif(audit: Audit, places: SarifPlaces): Log {
  const { cluster, runs, asOf } = audit;
  const rows = words.rowsOf(audit.components);
  const waived = (id: string): Finding | undefined => audit.findings.find((each) => each.subject === id && each.waived);
  const suppressed = (found: Finding | undefined): Pick<Result, 'suppressions'> =>
    found?.waived ? { suppressions: [{ kind: 'external', justification: found.waiverReason }] } : {};
  const findings = [
    ...audit.findings.filter(({ code }) => code !== 'known-vulnerability'),
    ...runs.flatMap((run, at) => run.findings.map((each) => ({ ...each, message: `Run ${at + 1}: ${each.message}` }))),
  ];
  const rules = new Map<string, ReportingDescriptor>([
    ...rows.map(({ advisory: { id, severity, url }, component }): [string, ReportingDescriptor] => [
      id,
      {
        id,
        shortDescription: { text: `${id} in ${component.name}` },
        helpUri: url,
        properties: { tags: ['security'], 'security-severity': SCORES[severity] },
      },
    ]),
    ...findings.map(({ code }): [string, ReportingDescriptor] => [code, { id: code }]),
  ]);
  const results = [
    ...rows.map((row): Result => {
      const {
        component,
        advisory: { id, severity, fixedIn, needs },
      } = row;
      const way = words.describeWayOut(row);
      const sentences = [
        `${words.nameAndVersion(component)} is an affected version of ${id} (${severity}).`,
        needs && `It needs ${needs}.`,
        fixedIn && `Fixed in ${fixedIn}.`,
        way && `Way out: ${way}.`,
      ];
      return {
        ruleId: id,
        level: LEVELS[severity],
        message: message(sentences.filter(Boolean).join(' ')),
        locations: locationsOf(component, component.name, places),
        partialFingerprints: { 'kplan/v1': [cluster, component.name, id].join(' ') },
        ...suppressed(waived(id)),
      };
    }),
    ...findings.map((each): Result => ({
      ruleId: each.code,
      level: LEVELS[each.severity],
      message: message([each.message, each.remedy].filter(Boolean).join(' ')),
      locations: locationsOf(each, each.subject ?? each.code, places),
      partialFingerprints: { 'kplan/v1': [cluster, each.subject, each.code].join(' ') },
      ...suppressed(each),
    })),
  ];
  const notifications = audit.notChecked.map((item) => ({
    level: item.affectsVerdict ? ('warning' as const) : ('note' as const),
    message: message(`Not checked: ${item.message}`),
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kplan', rules: [...rules.values()] } },
        automationDetails: { id: `kplan-audit/${cluster ?? 'components'}/` },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
        results,
        properties: { asOf },
      },
    ],
  };
}
