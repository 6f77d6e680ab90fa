import type { Knowledge } from '../knowledge/knowledge.js';
import { CODES } from '../findings/codes.js';
import type { Waivers } from '../findings/waivers.js';
import { didYouMean } from '../model/did-you-mean.js';
import type { Cluster } from '../repository/cluster.js';
import type { Config } from '../repository/config/config.js';

export function withWaiversOf(config: Config, given: Waivers): Waivers {
  return { ...given, list: [...given.list, ...config.waivers] };
}

/** A waiver that can never match is most likely a typo. It is no error, as a newer kplan may know its code. */
export function describeIdleWaivers({ list }: Waivers, { hazards }: Knowledge, clusters: readonly Cluster[]): string[] {
  const codes = [...new Set([...Object.keys(CODES), ...hazards.map(({ code }) => code)])];
  const names = clusters.map(({ name }) => name);
  const notes = list.flatMap(({ code, cluster }) => {
    if (!codes.includes(code) && !/^(?:CVE|GHSA|GO)-/.test(code))
      return `There is no finding code "${code}", so its waiver does nothing.${didYouMean(code, codes)}`;
    if (cluster === undefined || names.includes(cluster)) return [];
    return `There is no cluster "${cluster}", so its waiver of ${code} does nothing.${didYouMean(cluster, names)}`;
  });
  return [...new Set(notes)];
}
