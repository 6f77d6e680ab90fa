// Keeps one comment on the pull request up to date with the review.
import { readFileSync } from 'node:fs';

const { GITHUB_API_URL, GITHUB_REPOSITORY, KPLAN_PULL_REQUEST, KPLAN_REPORT, KPLAN_TOKEN } = process.env;
const PAGE_SIZE = 100;
const issues = `/repos/${GITHUB_REPOSITORY}/issues`;

async function call(method, path, body) {
  const response = await fetch(GITHUB_API_URL + path, {
    method,
    headers: { authorization: `Bearer ${KPLAN_TOKEN}`, accept: 'application/vnd.github+json' },
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  return response.json();
}

/** Anyone can start a comment with the marker, so the author counts too. */
async function findOwnComment(marker) {
  // A workflow's or an app's token has no user, and writes as a bot.
  const user = await call('GET', '/user').catch(() => undefined);
  const isOwn = (comment) => (user ? comment.user?.login === user.login : comment.user?.type === 'Bot');
  for (let page = 1; ; page++) {
    const comments = await call('GET', `${issues}/${KPLAN_PULL_REQUEST}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const own = comments.find((comment) => isOwn(comment) && comment.body?.startsWith(marker));
    if (own || comments.length < PAGE_SIZE) return own;
  }
}

const body = readFileSync(KPLAN_REPORT, 'utf8');
const [marker, ...lines] = body.trimEnd().split('\n');
try {
  const comment = await findOwnComment(marker);
  // A change that reaches no cluster passes in one line, which is worth no new comment.
  if (comment) await call('PATCH', `${issues}/comments/${comment.id}`, { body });
  else if (lines.length > 1) await call('POST', `${issues}/${KPLAN_PULL_REQUEST}/comments`, { body });
} catch (error) {
  const why =
    'It needs pull-requests: write, which a pull request from a fork does not get. The job summary has the review.';
  console.log(`::warning title=kplan review::The comment was not written (${error.message}). ${why}`);
}
