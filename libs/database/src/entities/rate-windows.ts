import { Column, Entity, PrimaryColumn } from 'typeorm';
import { BelongsToTenant, OfTenant } from './tenant.js';

/**
 * Uses that lie close together, and the time of the last, in milliseconds since 1970.
 * `seenAt` is when that time was found to lie in the future.
 */
export type UseBucket = readonly [uses: number, at: number, seenAt?: number];

/** The uses of one rate window that must outlast a restart. */
@Entity('rate_windows')
@BelongsToTenant('rate_windows_tenant')
export class RateWindow extends OfTenant {
  /** A hash, since a window's key may hold an address or a URI of any length. */
  @PrimaryColumn('text') key!: string;
  @Column('integer') windowMs!: number;
  /** In the order in which they were made. */
  @Column('jsonb') buckets!: readonly UseBucket[];
  /** When the row may be removed. */
  @Column('timestamptz') endsAt!: Date;
}
