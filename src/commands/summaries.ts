import { type Summary, summaryForMarkdown, summaryForTerminal } from '../render/summary.js';
import { type Renderers, terminal } from './output.js';

export function summaryRenderers<Result>(summarise: (result: Result) => Summary, verbose: boolean): Renderers<Result> {
  return {
    terminal: (result) => summaryForTerminal(summarise(result), terminal(), verbose),
    markdown: (result) => summaryForMarkdown(summarise(result), verbose),
  };
}
