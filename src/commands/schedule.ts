import { Command, Flags } from '@oclif/core';
import { isBlocking } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, note, terminal } from './output.js';

export class ScheduleFleet extends Command {
  static override summary = "Put a fleet's runs on a calendar.";
  static override description =
    'Plans every cluster, and gives each run the earliest slot that the windows, freezes, waves and soak in kplan.yaml allow. With --cluster it shows that one, at its place among the others. Exits 1 when a run has a blocker, a cluster cannot be planned or --by cannot be met.';
  static override examples = [
    { description: 'From now on', command: 'kplan schedule' },
    { description: 'What it takes to be done in time', command: 'kplan schedule --start 2027-01-07 --by 2027-01-31' },
    { description: 'A page to pass around', command: 'kplan schedule --format html > schedule.html' },
    { description: "One cluster's events", command: 'kplan schedule --cluster prod --format ics > prod.ics' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'markdown', 'json', 'ics', 'html'),
    start: Flags.string({ helpValue: 'DATE', description: 'No run starts before it. Defaults to the next full hour.' }),
    by: Flags.string({ helpValue: 'DATE', description: 'The day by whose end every run must be done.' }),
    calendar: Flags.string({
      helpValue: 'NAME',
      description: "For ics: names it, and keeps two fleets' events apart.",
    }),
    sequence: Flags.integer({
      helpValue: 'N',
      min: 0,
      max: 2 ** 31 - 1,
      description: "For ics: the events' revision. Defaults to a number that rises with --start.",
    }),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(ScheduleFleet);
    const format = chosenFormat(flags);
    if (format !== 'ics' && (flags.calendar ?? flags.sequence) !== undefined)
      throw new KplanError('usage', '--calendar and --sequence are for --format ics.');
    const { openWorkspace } = await import('./workspace.js');
    const { runCommandsFor } = await import('./schedule-hints.js');
    const { scheduleFleet } = await import('../features/schedule/schedule-fleet.js');
    const { findingsOfSchedule } = await import('../features/schedule/schedule.js');
    const scope = flags.inventory ? 'alone' : flags.cluster === undefined ? 'all' : 'among';
    const { start, by, verbose } = flags;
    const schedule = await scheduleFleet(await openWorkspace(flags), { scope, start, by, now: new Date() });
    const page = { schedule, verbose, commandsOf: runCommandsFor(flags) };

    const blockers = findingsOfSchedule(schedule).filter(isBlocking);
    await answer(
      schedule,
      format,
      {
        terminal: async () =>
          (await import('../features/schedule/render/terminal.js')).scheduleForTerminal(page, terminal()),
        markdown: async () => (await import('../features/schedule/render/markdown.js')).scheduleForMarkdown(page),
        json: async () => (await import('../features/schedule/render/json.js')).scheduleJson(schedule),
        ics: async () => (await import('../features/schedule/render/ics.js')).scheduleForCalendar(page, flags),
        html: async () => (await import('../features/schedule/render/html.js')).scheduleForHtml(page),
      },
      Number(blockers.length > 0),
    );
    // These go to a file, and a calendar has no place for what is not a run.
    if (format === 'ics' || format === 'html')
      blockers.map((await import('../render/findings.js')).findingText).forEach(note);
  }
}
