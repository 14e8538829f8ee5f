import { type Rule, STANDARD } from '../expectation.js';
import { backtest, type EditionTrial, type Trace } from './backtest.js';
import type { Past } from './past.js';
import { flatRival } from './silences.js';

export interface Contender {
  role: 'tried' | 'flat' | 'standard';
  rule: Rule;
  trials: EditionTrial[];
}

/** A rule beside the two that people would otherwise use, under the same hours. */
export function compare(past: Past, rule: Rule, trace?: Trace): Contender[] {
  const trials = backtest(past, rule, trace);
  const rivals: [Contender['role'], Rule][] = [['flat', flatRival(past, rule, trials)]];
  if (trials[0]?.edition !== null && rule.expect !== STANDARD) rivals.push(['standard', { ...rule, expect: STANDARD }]);
  return [
    { role: 'tried', rule, trials },
    ...rivals.map(([role, rival]) => ({ role, rule: rival, trials: backtest(past, rival) })),
  ];
}
