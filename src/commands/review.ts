import { Command, Flags } from '@oclif/core';
import { messageOf } from '../model/errors.js';
import { chosenFormat, clusterFlags, findingFlags, formatFlags, startFlags } from './flags.js';
import { answer, note, print, statusOf, terminal } from './output.js';

// Nothing from the change is run, so there is no --run-ansible-inventory.
const { 'run-ansible-inventory': _, ...readingFlags } = clusterFlags;

export class Review extends Command {
  static override summary = 'Judge a change to an inventory repository, as in a pull request.';
  static override description =
    'Compares the merge base with the head, and judges every cluster that the change reaches. ' +
    'Checks nothing out, and runs nothing from the change. Exits 1 on a blocker.';
  static override examples = [
    { description: 'The work tree against main', command: 'kplan review --base main' },
    {
      description: 'A branch, as a comment',
      command: 'kplan review --base origin/main --head upgrade --format markdown',
    },
    { description: 'As annotations in GitHub Actions', command: 'kplan review --base origin/main --format github' },
  ];
  static override flags = {
    base: Flags.string({ required: true, helpValue: 'REF', description: 'What the change will be merged into.' }),
    head: Flags.string({ helpValue: 'REF', description: 'The change. Defaults to the work tree.' }),
    ...readingFlags,
    ...startFlags,
    ...findingFlags,
    ...formatFlags('terminal', 'markdown', 'github', 'json'),
  };

  async run(): Promise<void> {
    const { flags } = await this.parse(Review);
    const { base, head, from, 'from-tag': fromTag, verbose } = flags;
    const format = chosenFormat(flags);
    const reviewing = await import('./reviewing.js');
    try {
      const options = {
        ...(await reviewing.repositoryOptions(flags, (await import('../catalog/open.js')).openCatalog())),
        evidence: await reviewing.readEvidence(flags),
        base,
        head,
        fromTag,
        from,
      };
      const review = await reviewing.reviewChange({ ...options, waivers: reviewing.givenWaivers(flags), note });
      await answer(
        review,
        format,
        {
          terminal: () => reviewing.reviewForTerminal(review, verbose, terminal()),
          markdown: () => reviewing.reviewForMarkdown(review, verbose),
          github: () => reviewing.reviewForGithub(review, verbose),
        },
        statusOf(review),
      );
    } catch (error) {
      if (format === 'markdown') print(reviewing.failureForMarkdown(messageOf(error)));
      if (format === 'github') print(reviewing.failureForGithub(messageOf(error)));
      throw error;
    }
  }
}
