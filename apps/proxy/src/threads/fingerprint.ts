import { fingerprintText } from '#libs/base/json';
import { inThread, isLarge } from './pool.js';

export const fingerprintOf = async (tenantId: string, json: string): Promise<string> =>
  isLarge(json.length) ? inThread(tenantId, 'fingerprintText', json) : fingerprintText(json);
