import { readShipped } from '../model/package-root.js';

/** One of kplan's own playbooks as a single file, with the playbooks and scripts that it names written out. */
export function readPlaybook(name: string): string {
  return readShipped(`runbook/${name}`)
    .replace(/^- import_playbook: (\S+)\n/gm, (_, other: string) => readPlaybook(other))
    .replace(
      /^( +)(\w+): "\{\{ lookup\('file', '(\S+)'\) \}\}"\n/gm,
      (_, indent: string, variable: string, script: string) =>
        `${indent}${variable}: !unsafe |\n${readShipped(`runbook/${script}`).replace(/^(?=.)/gm, `${indent}  `)}`,
    );
}
