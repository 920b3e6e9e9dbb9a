import { checkPin } from '#libs/policy/engine';
import type { Call, Verdict } from '../request.js';

export const pinned = ({ tool }: Call): Verdict | undefined => checkPin(tool);
