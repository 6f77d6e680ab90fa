// What `review` needs, as one chunk that loads only when it runs.
export { failureForGithub, reviewForGithub } from '../render/review/github.js';
export { failureForMarkdown, reviewForMarkdown } from '../render/review/markdown.js';
export { reviewForTerminal } from '../render/review/terminal.js';
export { reviewChange } from '../review/review.js';
export { repositoryOptions } from './open-repository.js';
export { ignoredCodes, today } from './session.js';
