import { chromium } from 'playwright-core';
import { findProgram } from '../support/programs.js';

export const CHROMIUM = process.env.CHROMIUM ?? findProgram('chromium') ?? findProgram('chromium-browser');

export function launchChromium() {
  const quiet = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--no-first-run', ...quiet] });
}
