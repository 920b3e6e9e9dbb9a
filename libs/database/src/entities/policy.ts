import { Column, Entity, PrimaryColumn } from 'typeorm';
import { BelongsToTenant, OfTenant } from './tenant.js';

@Entity('policies')
@BelongsToTenant('policies_tenant')
export class PolicyVersion extends OfTenant {
  @PrimaryColumn('integer') version!: number;
  /** As the author wrote it, comments and all. */
  @Column('text') source!: string;
  /** The same as JSON, which the proxy reads much faster than YAML. */
  @Column('text') document!: string;
  @Column('uuid') authorId!: string;
  @Column('timestamptz') createdAt!: Date;
}
