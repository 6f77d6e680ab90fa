import { derivedGroups } from './derived-groups.js';
import type { Settings } from './settings.js';

/** A `--limit` that means these hosts and no others. A name that Ansible would read as a pattern is spelled as one. */
export function limitTo(hosts: readonly string[]): string {
  const escape = (character: string): string => {
    const code = character.codePointAt(0) ?? 0;
    return code < 256 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\U${code.toString(16).padStart(8, '0')}`;
  };
  return hosts.map((host) => (/^\w[\w.-]*$/.test(host) ? host : `~${host.replace(/\W/gu, escape)}$`)).join(',');
}

/** The lines of a second inventory with the derived groups. It lists hosts, as child groups would change which variables win. */
export function derivedGroupLines(settings: Settings): string[] {
  return derivedGroups(settings).map(([group, hosts]) => {
    const names = hosts.map((host) => `${JSON.stringify(host)}: {}`);
    return `${group}: { hosts: { ${names.join(', ')} } }`;
  });
}
