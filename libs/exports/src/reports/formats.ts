import type { Report, ReportFormat } from '#libs/database';
import { CSV } from './csv.js';
import { EVIDENCE } from './evidence/pack.js';
import type { Format } from './format.js';
import { JSONL } from './jsonl.js';
import { OCSF } from './ocsf/report.js';
import { PDF } from './pdf/pdf.js';

export const FORMATS: Readonly<Record<ReportFormat, Format>> = {
  jsonl: JSONL,
  csv: CSV,
  pdf: PDF,
  ocsf: OCSF,
  evidence: EVIDENCE,
};

export const reportKey = ({ tenantId, id, format }: Report): string =>
  `reports/${tenantId}/${id}.${FORMATS[format].extension}`;
