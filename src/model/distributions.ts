import { listWords } from './words.js';

export interface Distribution {
  /** As a kubelet's `osImage` starts. */
  title: string;
  /** Its name as a kubelet, Ansible or a person spells it. */
  pattern: RegExp;
  /** Its `ansible_distribution`, `ansible_os_family` and `ansible_pkg_mgr`. */
  facts: [distribution: string, family: string, packageManager: string];
  /** It has no releases that a hazard tells apart. */
  isRolling?: boolean;
}

/** The first that matches counts. */
const DISTRIBUTIONS: readonly Distribution[] = [
  { title: 'Ubuntu', pattern: /^ubuntu/i, facts: ['Ubuntu', 'Debian', 'apt'] },
  { title: 'Debian', pattern: /^debian/i, facts: ['Debian', 'Debian', 'apt'] },
  {
    title: 'Fedora CoreOS',
    pattern: /coreos|^fcos/i,
    facts: ['Fedora', 'RedHat', 'atomic_container'],
    isRolling: true,
  },
  { title: 'Fedora Linux', pattern: /^fedora/i, facts: ['Fedora', 'RedHat', 'dnf'] },
  { title: 'Red Hat Enterprise Linux', pattern: /^(?:red ?hat|rhel)/i, facts: ['RedHat', 'RedHat', 'dnf'] },
  { title: 'Rocky Linux', pattern: /^rocky/i, facts: ['Rocky', 'RedHat', 'dnf'] },
  { title: 'AlmaLinux', pattern: /^alma/i, facts: ['AlmaLinux', 'RedHat', 'dnf'] },
  { title: 'CentOS', pattern: /^centos/i, facts: ['CentOS', 'RedHat', 'dnf'] },
  { title: 'Oracle Linux', pattern: /^oracle/i, facts: ['OracleLinux', 'RedHat', 'dnf'] },
  { title: 'Amazon Linux', pattern: /^amazon/i, facts: ['Amazon', 'RedHat', 'yum'] },
  { title: 'Flatcar', pattern: /^flatcar/i, facts: ['Flatcar', 'Flatcar', 'unknown'], isRolling: true },
  {
    title: 'openSUSE Tumbleweed',
    pattern: /tumbleweed/i,
    facts: ['openSUSE Tumbleweed', 'Suse', 'zypper'],
    isRolling: true,
  },
  { title: 'openSUSE Leap', pattern: /^opensuse/i, facts: ['openSUSE Leap', 'Suse', 'zypper'] },
  { title: 'SUSE Linux Enterprise Server', pattern: /^(?:sles|suse)/i, facts: ['SLES', 'Suse', 'zypper'] },
  { title: 'openEuler', pattern: /^openeuler/i, facts: ['openEuler', 'RedHat', 'dnf'] },
];

export const DISTRIBUTION_CHOICES: string = listWords(
  DISTRIBUTIONS.map(({ title }) => title),
  Infinity,
  'or',
);

/** Undefined for a system that kplan does not know. `release` is empty where the text has none. */
export function readDistribution(text: string): (Distribution & { release: string }) | undefined {
  const distribution = DISTRIBUTIONS.find(({ pattern }) => pattern.test(text.trim()));
  const [release = ''] = /\d+(?:\.\d+)?/.exec(text.replace(/[ -]SP(?=\d)/i, '.')) ?? [];
  return distribution && { ...distribution, release };
}

/** What a person typed, as a kubelet would spell it. Undefined unless it names a system and its release. */
export function readSystem(typed: string): string | undefined {
  const { title, release = '', isRolling } = readDistribution(typed) ?? {};
  const isWhole = isRolling || (title === 'Ubuntu' ? release.includes('.') : release !== '');
  return title !== undefined && isWhole ? `${title} ${release}`.trim() : undefined;
}
