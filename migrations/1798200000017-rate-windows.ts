import { ForwardOnlyMigration } from './forward-only.js';

export class RateWindows1798200000017 extends ForwardOnlyMigration {
  protected readonly sql = '';
}
