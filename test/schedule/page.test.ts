import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { kplan } from '../support/kplan.js';
import { read, scratch, write } from '../support/scratch.js';
import { CHROMIUM, launchChromium } from './browser.js';
import { AWKWARD_NAME, awkwardFleet, exampleRepository, largeFleet } from './fleets.js';

/** The least contrast of any text with the nearest background behind it, as WCAG measures it. */
function leastContrast() {
  const luminance = (colour) =>
    colour
      .match(/[\d.]+/g)
      .slice(0, 3)
      .map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4)
      .reduce((total, part, index) => total + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor.startsWith('rgba') ? behind(element.parentElement) : backgroundColor;
  };
  const ratios = [...document.body.querySelectorAll('*')]
    .filter((element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.textContent.trim()))
    .map((element) => luminance(getComputedStyle(element).color) / luminance(behind(element)));
  return Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)));
}

describe.skipIf(!CHROMIUM)('the page in Chromium', () => {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(folder, start = '2026-12-14') {
    const page = await browser.newPage({ offline: true });
    onTestFinished(() => page.close());
    const noises = [];
    for (const event of ['request', 'console', 'pageerror', 'dialog']) page.on(event, () => noises.push(event));
    await page.setContent(kplan(folder, ['schedule', '--start', start, '--format', 'html']).stdout);
    return { page, noises };
  }

  const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

  test('draws the waves, with runs on either side of the freeze and before the end of life', async () => {
    const { page, noises } = await open(exampleRepository());
    expect(await page.locator('.wave h3').allTextContents()).toEqual(['Wave 1', 'Wave 2', 'Wave 3']);
    const freeze = await page.locator('.backdrop .freeze').boundingBox();
    const endOfLife = await page.locator('.line', { hasText: '1.35 EOL' }).boundingBox();
    const runs = await page.locator('.row', { hasText: 'prod' }).locator('.run').all();
    const middles = (await Promise.all(runs.map((run) => run.boundingBox()))).map(({ x, width }) => x + width / 2);
    const sideOf = (x) =>
      x < freeze.x ? 'before' : x > freeze.x + freeze.width && x < endOfLife.x ? 'after' : 'wrong';
    expect(middles.map(sideOf)).toEqual(['before', 'after', 'after', 'after']);
    expect(noises).toEqual([]);
  });

  test('shows where each slot that moved was announced, and why it moved', async () => {
    const folder = exampleRepository();
    kplan(folder, ['schedule', '--start', '2026-12-14', '--save']);
    const freeze = '    freezes: { from: 2027-01-13, to: 2027-01-15 }\n';
    write(folder, { 'kplan.yaml': read(folder, 'kplan.yaml').replace('schedule:', `${freeze}schedule:`) });
    const { page, noises } = await open(folder);
    expect(await page.locator('#moved tbody tr').allInnerTexts()).toEqual([
      expect.stringMatching(/prod, run 3\s+Thu 2027-01-14 21:15\s+Tue 2027-01-19 20:00.*in a freeze/s),
      expect.stringMatching(/prod, run 4.*the soak after run 3/s),
    ]);
    const row = page.locator('.row', { hasText: 'prod' });
    const [was, frozen, now] = await Promise.all(
      [row.locator('.was').first(), row.locator('.freeze'), row.locator('.run').nth(2)].map((each) =>
        each.boundingBox(),
      ),
    );
    const middle = was.x + was.width / 2;
    expect([middle > frozen.x, middle < frozen.x + frozen.width, now.x > middle]).toEqual([true, true, true]);
    await page.setViewportSize({ width: 360, height: 700 });
    expect([await overflow(page), noises]).toEqual([0, []]);
    expect(await page.evaluate(leastContrast)).toBeGreaterThan(4.5);
  });

  test('with 40 clusters, a run leads to its diffs and findings, and print shows them all', async () => {
    const { page } = await open(scratch(largeFleet(40)));
    expect(await page.locator('.row').count()).toBe(40);
    expect(await page.locator('.step:visible').count()).toBe(0);
    await page.locator('.track .blocked').last().click();
    await page.locator('.step:target').waitFor();
    expect(await page.locator('.step:target').innerText()).toMatch(
      /helm_version 3\.15\.0.*Kubernetes\s+1\.32\.8\s+→ 1\.33\.7/s,
    );
    await page.emulateMedia({ media: 'print' });
    const printed = await page
      .locator('.step')
      .evaluateAll((steps) => steps.filter((step) => step.checkVisibility()).length);
    expect(printed).toBe(await page.locator('.track .run').count());
  });

  test('is readable in light and dark, on a phone and on paper', async () => {
    const { page } = await open(scratch(largeFleet(40)));
    await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
    for (const [colorScheme, media, isWhite] of [
      ['light', 'screen', true],
      ['dark', 'screen', false],
      ['dark', 'print', true],
    ]) {
      await page.emulateMedia({ colorScheme, media });
      expect((await background(page)) === 'rgb(255, 255, 255)').toBe(isWhite);
      expect(await page.evaluate(leastContrast)).toBeGreaterThanOrEqual(4.5);
    }
    await page.emulateMedia({ media: 'screen' });
    for (const width of [320, 390, 720, 1280]) {
      await page.setViewportSize({ width, height: 800 });
      expect([width, await overflow(page)]).toEqual([width, 0]);
    }
  });

  test('shows names as text', async () => {
    const { page, noises } = await open(scratch(awkwardFleet()), '2027-03-15');
    expect(await page.locator('.name').first().textContent()).toBe(AWKWARD_NAME.replace('\n', ' '));
    expect(await page.locator('script, img').count()).toBe(0);
    await page.setViewportSize({ width: 360, height: 800 });
    expect(await overflow(page)).toBe(0);
    expect(noises).toEqual([]);
  });
});
