import { ForwardOnlyMigration } from './forward-only.js';

export class PinMeaning1798200000016 extends ForwardOnlyMigration {
  // Running apps lock a tenant before its tools, and later migrations lock the tenants too.
  protected readonly sql = `
    LOCK TABLE tenants IN EXCLUSIVE MODE;
    ALTER TABLE tools
      ADD COLUMN text_changes integer NOT NULL DEFAULT 0,
      ADD COLUMN dynamic boolean,
      ADD COLUMN listed boolean NOT NULL DEFAULT true;
    ALTER TABLE tool_changes
      ADD COLUMN text_changes integer NOT NULL DEFAULT 0,
      ADD COLUMN dynamic boolean;`;
}
