import { ForwardOnlyMigration } from './forward-only.js';

export class PinMeaning1798200000016 extends ForwardOnlyMigration {
  protected readonly sql = '';
}
