import { groupBy } from '../../../model/collections.js';
import { freezesOf } from '../rules.js';
import type { Schedule, ScheduledCluster } from '../schedule.js';
import { DAY, type Period } from '../../../model/time/periods.js';
import { html, type Markup } from './markup.js';
import { bandsOf, clip, type EndOfLife, endsOfLife, freezesIn, rangeOf, type Tick, ticksOf } from './timeline.js';
import * as words from './words.js';

const MOST_TICKS = 12;
/** From this many clusters on, the rows are drawn closer. */
const DENSE = 12;

interface Line {
  at: number;
  kind: 'end-of-life' | 'deadline';
  label: string;
}

/** An end of life or a deadline soon after the finish is worth the room. */
function widened(range: Period, lines: readonly Line[]): Period {
  const length = range.end - range.start;
  const reach = Math.max(length / 3, Math.min(length, 45 * DAY));
  const last = Math.max(...lines.map(({ at }) => at).filter((at) => at < range.end + reach));
  return { start: range.start, end: Math.max(range.end, last + Math.ceil(length / 30)) };
}

class Scale {
  readonly range: Period;

  constructor(range: Period) {
    this.range = range;
  }

  percent(instant: number): number {
    return ((instant - this.range.start) / (this.range.end - this.range.start)) * 100;
  }

  at(instant: number): string {
    return `left:${this.percent(instant).toFixed(2)}%`;
  }

  over({ start, end }: Period): string {
    return `${this.at(start)};width:${(this.percent(end) - this.percent(start)).toFixed(2)}%`;
  }
}

function row(cluster: ScheduledCluster, anchor: string, scale: Scale, { rules }: Schedule): Markup {
  const bands = bandsOf(cluster, scale.range, rules).map((band) => {
    const title = `Kubernetes ${band.minor}${band.unsupported ? ', past its end of life' : ''}`;
    const kind = band.unsupported ? 'band unsupported' : 'band';
    return html`<span class="${kind}" style="${scale.over(band)}" title="${title}"><b>${band.minor}</b></span>`;
  });
  const runs = cluster.slots.map((slot) => {
    const when = words.describeTime(slot, cluster.zone);
    const title = [
      `${cluster.name}, run ${slot.number}: ${words.describeEnd(slot)}`,
      when,
      ...words.marksOf(slot),
    ].join(', ');
    const kind = slot.blockers.length > 0 ? 'run blocked' : slot.pending ? 'run pending' : 'run';
    const label = slot.blockers.length > 0 ? '!' : slot.number;
    return html`<a class="${kind}" style="${scale.at(slot.start)}" href="#${anchor}-${slot.number}" title="${title}"
      >${label}</a
    >`;
  });
  const shifts = cluster.slots.map(({ announced, start, number }) => {
    if (!announced || announced.start === start) return false;
    const title = `Run ${number} was announced for ${words.describeTime(announced, cluster.zone)}`;
    const [span] = clip(
      { start: Math.min(announced.start, start), end: Math.max(announced.start, start) },
      scale.range,
    );
    const isShown = announced.start >= scale.range.start && announced.start < scale.range.end;
    return html`${span && html`<span class="shift" style="${scale.over(span)}"></span>`}
    ${isShown && html`<span class="was" style="${scale.at(announced.start)}" title="${title}"></span>`}`;
  });
  const freezes = freezesIn(scale.range, cluster.freezes ?? [], cluster.zone).map(
    ({ freeze, ...period }) =>
      html`<span class="freeze" style="${scale.over(period)}" title="Freeze ${words.describeFreeze(freeze)}"></span>`,
  );
  return html`<div class="row">
    <a class="name" href="#${anchor}">${cluster.name}</a>
    <div class="track">${bands}${freezes}${shifts}${runs}</div>
  </div>`;
}

function legend({ clusters, rules, start }: Schedule, ends: readonly EndOfLife[]): Markup {
  const slots = clusters.flatMap((cluster) => cluster.slots);
  const keys: [kind: string, meaning: string, isUsed: boolean][] = [
    ['run', 'run', true],
    ['run pending', 'pending run', slots.some(({ pending }) => pending)],
    ['run blocked', 'blocked run', slots.some(({ blockers }) => blockers.length > 0)],
    ['was', 'announced, then moved', slots.some((slot) => words.marksOf(slot).includes('moved'))],
    ['band', 'supported Kubernetes', true],
    ['band unsupported', 'past end of life', true],
    ['freeze', 'freeze', clusters.some((cluster) => freezesOf(cluster, rules).length > 0)],
  ];
  return html`<ul class="legend">
      ${keys.map(([kind, meaning, isUsed]) => isUsed && html`<li><i class="${kind}"></i>${meaning}</li>`)}
    </ul>
    <ul class="legend">
      ${ends.length > 0 && html`<li>End of life (EOL):</li>`}
      ${ends.map(({ minor, day, at }) => html`<li><b>${minor}</b> ${at <= start ? 'since' : 'on'} ${day}</li>`)}
    </ul>`;
}

function backdrop(schedule: Schedule, scale: Scale, ticks: readonly Tick[], lines: readonly Line[]): Markup {
  const freezes = freezesIn(scale.range, schedule.rules.freezes, schedule.rules.zone).map(({ freeze, ...period }) => {
    const title = `Freeze ${words.describeFreeze(freeze)}`;
    return html`<div class="freeze" style="${scale.over(period)}" title="${title}"><b>Freeze</b></div>`;
  });
  const drawn = lines.map(({ at, kind, label }) => {
    const side = scale.percent(at) > 30 ? 'before' : 'after';
    return html`<div class="line ${kind}" style="${scale.at(at)}"><b class="${side}">${label}</b></div>`;
  });
  const grid = ticks.map(({ at }) => html`<div class="grid" style="${scale.at(at)}"></div>`);
  return html`<div class="backdrop">${grid}${freezes}${drawn}</div>`;
}

/** A row for each cluster, by wave. It is laid out in percent, so it needs no script to fit a screen or a page. */
export function timelineForHtml(schedule: Schedule, anchorOf: (cluster: ScheduledCluster) => string): Markup {
  const { clusters, rules, deadline } = schedule;
  const ends = endsOfLife(schedule);
  const lines: Line[] = ends.map(({ minor, at }) => ({ at, kind: 'end-of-life', label: `${minor} EOL` }));
  if (deadline) lines.push({ at: rules.zone.days(deadline.day).end, kind: 'deadline', label: `by ${deadline.day}` });
  const range = widened(rangeOf(schedule), lines);
  const scale = new Scale(range);
  const ticks = ticksOf(range, rules.zone, MOST_TICKS);
  const dates = ticks
    .filter(({ at }) => scale.percent(at) < 92)
    .map(({ at, label }) => html`<span style="${scale.at(at)}">${label}</span>`);
  const hasWaves = clusters.some(({ wave }) => wave !== undefined);
  const waves = [...groupBy(clusters, ({ wave }) => wave)].map(
    ([wave, members]) =>
      html`<div class="wave">
        ${hasWaves && html`<h3>${words.describeWave(wave)}</h3>`}
        ${members.map((cluster) => row(cluster, anchorOf(cluster), scale, schedule))}
      </div>`,
  );
  const inRange = lines.filter(({ at }) => at > range.start && at < range.end);
  const longestName = clusters.reduce((most, { name }) => Math.max(most, name.length), 0);
  const kind = clusters.length < DENSE ? 'timeline' : 'timeline dense';
  return html`<div class="${kind}" style="--longest:${longestName}">
      <div class="axis"><div class="dates">${dates}</div></div>
      <div class="chart">${backdrop(schedule, scale, ticks, inRange)}${waves}</div>
    </div>
    ${legend(schedule, ends)}`;
}
