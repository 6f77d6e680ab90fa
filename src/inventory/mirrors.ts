import { isUnknown } from '../ansible/reading.js';
import { toText } from '../ansible/value.js';
import type { Knowledge } from '../knowledge/knowledge.js';
import { nameMatches } from '../knowledge/hazards.js';
import type { Settings } from './settings.js';

export function namesDownloadSource({ kubespray }: Knowledge, name: string): boolean {
  return kubespray.downloads.variables.some((pattern) => nameMatches(pattern, name));
}

/** The variables that send downloads somewhere other than their public source. */
export function mirrorVariables(settings: Settings): string[] {
  const { publicHosts } = settings.knowledge.kubespray.downloads;
  const isMirror = (name: string): boolean =>
    settings.read(name).some((reading) => {
      const value = reading.definition && (isUnknown(reading) ? reading.definition.value : reading.value);
      if (value === undefined || value === null || (Array.isArray(value) && value.length === 0)) return false;
      return !publicHosts.includes(toText(value).replace(/^https:\/\/|\/.*/gs, ''));
    });
  return settings.names().filter((name) => namesDownloadSource(settings.knowledge, name) && isMirror(name));
}
