// What `review` needs, as one chunk that loads only when it runs.
export { failureForGithub, reviewForGithub } from '../features/review/render/github.js';
export { failureForMarkdown, reviewForMarkdown } from '../features/review/render/markdown.js';
export { reviewForTerminal } from '../features/review/render/terminal.js';
export { reviewChange } from '../features/review/review.js';
export { givenWaivers, readEvidence, repositoryOptions } from './workspace.js';
