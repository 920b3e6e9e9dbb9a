import { ask } from './examine.js';
import type { Call, Verdict } from '../request.js';

export const unambiguous = (call: Call): Verdict | undefined => ask(call, 'spelling');
