// What `review` needs, as one chunk that loads only when it runs.
import { reviewChange as reviewClusters, type ReviewOptions } from '../features/review/review.js';
import { mergeReports } from '../findings/finding.js';
import { askGit } from '../git/client.js';
import { SCHEDULE_FILE } from '../repository/announced.js';
import type { Review } from '../features/review/result.js';

export { failureForGithub, reviewForGithub } from '../features/review/render/github.js';
export { failureForMarkdown, reviewForMarkdown } from '../features/review/render/markdown.js';
export { reviewForTerminal } from '../features/review/render/terminal.js';
export { givenWaivers, readEvidence, repositoryOptions } from './workspace.js';

/** One question to git, so that a repository with no saved schedule is not read a second time. */
async function mayHaveSchedule({ cwd, inventory }: ReviewOptions, { base }: Review): Promise<boolean> {
  // `-i` may name an inventory of another repository.
  return inventory !== undefined || (await askGit(cwd, ['cat-file', '-e', `${base.commit}:${SCHEDULE_FILE}`])).ok;
}

/** What the change does to its clusters, and to the schedule that was announced. The second never changes the verdict. */
export async function reviewChange(options: ReviewOptions): Promise<Review> {
  const review = await reviewClusters(options);
  if (!(await mayHaveSchedule(options, review))) return review;
  const { reviewSchedule } = await import('./review-schedule.js');
  return {
    ...review,
    ...mergeReports([review, await reviewSchedule(options, new Set(review.clusters.map(({ name }) => name)))]),
  };
}
