import { Command, Flags } from '@oclif/core';
import { isBlocking } from '../findings/finding.js';
import { KplanError } from '../model/errors.js';
import { chosenFormat, formatFlags, planFlags } from './flags.js';
import { answer, note, terminal } from './output.js';

export class ScheduleFleet extends Command {
  static override summary = "Put a fleet's runs on a calendar.";
  static override description =
    'Plans every cluster, and gives each run the earliest slot that the windows, freezes, waves and soak in kplan.yaml allow. A slot that was saved stays while the rules allow it. With --cluster it shows that one, at its place among the others. Exits 1 when a run has a blocker, a cluster cannot be planned or --by cannot be met.';
  static override examples = [
    { description: 'From now on', command: 'kplan schedule' },
    { description: 'What it takes to be done in time', command: 'kplan schedule --start 2027-01-07 --by 2027-01-31' },
    { description: 'Keep the slots, and tell the users', command: 'kplan schedule --save --format notices' },
    { description: 'A page to pass around', command: 'kplan schedule --format html > schedule.html' },
    { description: "One cluster's events", command: 'kplan schedule --cluster prod --format ics > prod.ics' },
  ];
  static override flags = {
    ...planFlags,
    ...formatFlags('terminal', 'markdown', 'json', 'ics', 'html', 'notices'),
    save: Flags.boolean({
      exclusive: ['inventory'],
      description: 'Keep these slots as the announced ones, in .kplan-schedule.yaml.',
    }),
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
    const { findingsOfSchedule, isAsAnnounced } = await import('../features/schedule/schedule.js');
    const scope = flags.inventory ? 'alone' : flags.cluster === undefined ? 'all' : 'among';
    const { start, by, verbose } = flags;
    const tenants = format === 'notices' && flags.snapshot ? await import('./tenants.js') : undefined;
    const { workspace, observed } = tenants
      ? await tenants.openWithSnapshot(flags)
      : { workspace: await openWorkspace(flags), observed: undefined };
    const schedule = await scheduleFleet(workspace, { scope, start, by, now: new Date() });
    const ofTenants = tenants &&
      observed && {
        cluster: observed.cluster.name,
        snapshot: observed.snapshot,
        budgets: await tenants.blockingBudgets(workspace, observed.cluster, observed.snapshot),
      };
    const saved = flags.save
      ? await (await import('../features/schedule/save.js')).saveSchedule(workspace.repository, schedule)
      : undefined;
    const page = { schedule, verbose, isSaved: flags.save, commandsOf: runCommandsFor(flags) };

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
        notices: async () =>
          (await import('../features/schedule/render/notices.js')).scheduleForNotices(schedule, ofTenants),
      },
      Number(blockers.length > 0),
    );
    // These go to a file, and neither a calendar nor a notice has a place for what is not a run.
    if (format === 'ics' || format === 'html' || format === 'notices')
      blockers.map((await import('../render/findings.js')).findingText).forEach(note);
    if (saved) note(saved.isChanged ? `Saved in ${saved.file}. Commit it.` : `${saved.file} has these slots already.`);
    else if (format === 'notices' && !isAsAnnounced(schedule))
      note('These slots are not saved, so a later schedule may move them. Add --save before you send the notices.');
  }
}
