import { ForwardOnlyMigration } from './forward-only.js';

export class Clocks1798200000018 extends ForwardOnlyMigration {
  protected readonly sql = '';
}
