import { ControlPlane1798200000000 } from './1798200000000-control-plane.js';
import { AuditLog1798200000001 } from './1798200000001-audit-log.js';
import { ServerChanges1798200000002 } from './1798200000002-server-changes.js';
import { Issuers1798200000003 } from './1798200000003-issuers.js';
import { Guards1798200000004 } from './1798200000004-guards.js';
import { Approvals1798200000005 } from './1798200000005-approvals.js';
import { Webhooks1798200000006 } from './1798200000006-webhooks.js';
import { Logins1798200000007 } from './1798200000007-logins.js';
import { UpstreamAccounts1798200000008 } from './1798200000008-upstream-accounts.js';
import { Rotation1798200000009 } from './1798200000009-rotation.js';
import { Evidence1798200000010 } from './1798200000010-evidence.js';
import { Siem1798200000011 } from './1798200000011-siem.js';
import { Overview1798200000012 } from './1798200000012-overview.js';
import { Operator1798200000013 } from './1798200000013-operator.js';
import { Monitoring1798200000014 } from './1798200000014-monitoring.js';
import { Batches1798200000015 } from './1798200000015-batches.js';
import { PinMeaning1798200000016 } from './1798200000016-pin-meaning.js';
import { RateWindows1798200000017 } from './1798200000017-rate-windows.js';
import { Clocks1798200000018 } from './1798200000018-clocks.js';
import { Decisions1798200000019 } from './1798200000019-decisions.js';
import { Toolsets1798200000020 } from './1798200000020-toolsets.js';
import { StdioState1798200000021 } from './1798200000021-stdio-state.js';
import { AppViews1798200000022 } from './1798200000022-app-views.js';
import { Connectors1798200000023 } from './1798200000023-connectors.js';
import { SiemRejectedEvents1798200000024 } from './1798200000024-siem-rejected-events.js';
import { Scim1798200000025 } from './1798200000025-scim.js';
import { TokenCutoffs1798200000026 } from './1798200000026-token-cutoffs.js';

/** In order. The newest one's number is the schema's version. */
export const migrations = [
  ControlPlane1798200000000,
  AuditLog1798200000001,
  ServerChanges1798200000002,
  Issuers1798200000003,
  Guards1798200000004,
  Approvals1798200000005,
  Webhooks1798200000006,
  Logins1798200000007,
  UpstreamAccounts1798200000008,
  Rotation1798200000009,
  Evidence1798200000010,
  Siem1798200000011,
  Overview1798200000012,
  Operator1798200000013,
  Monitoring1798200000014,
  Batches1798200000015,
  PinMeaning1798200000016,
  RateWindows1798200000017,
  Clocks1798200000018,
  Decisions1798200000019,
  Toolsets1798200000020,
  StdioState1798200000021,
  AppViews1798200000022,
  Connectors1798200000023,
  SiemRejectedEvents1798200000024,
  Scim1798200000025,
  TokenCutoffs1798200000026,
];
