import type { ReportFacts } from '../facts/facts.js';
import type { Sheet } from '../layout/sheet.js';
import { table } from '../layout/table.js';
import { number } from '../layout/words.js';

type Control = readonly [clause: string, source: string, asks: string, shown: string, rest: string];

const AI_ACT = 'EU AI Act';
const SOC_2 = 'SOC 2';

/** Paraphrases. docs/reference/reports.md says what they were checked against. */
const controlsOf = ({ tenant }: ReportFacts): Control[] => [
  [
    'Article 12',
    AI_ACT,
    'A high-risk system can log events by itself for as long as it exists, well enough to trace risks and watch its operation.',
    'Each call is recorded with its caller and decision before it runs (sections 1 to 3).',
    'The model’s own inputs and outputs. The extra fields for biometric identification.',
  ],
  [
    'Article 14',
    AI_ACT,
    'People can oversee a high-risk system: follow what it does, overrule it and stop it.',
    'Calls held for a person, and who decided (4). Suspensions of callers (5).',
    'Whether overseers understand the system, and whether the right calls are held.',
  ],
  [
    'Article 19',
    AI_ACT,
    'Providers keep the logs that they control for a suitable time: six months or more, unless other law differs.',
    `Records are never deleted. Details are now kept for ${number(tenant.retentionDays)} days${tenant.legalHold ? ', and a legal hold is in place' : ''} (present state). Erasures and gaps (1).`,
    'Whether that time suits the purpose. An erasure on request can remove details sooner.',
  ],
  [
    'CC6.1, CC6.6',
    SOC_2,
    'Technical controls guard access to protected information, against outsiders too.',
    'Decisions and failed authentication (2, 3). Changes of keys (5).',
    'Network controls, and ways around the gateway.',
  ],
  [
    'CC6.2, CC6.3',
    SOC_2,
    'Users are authorised before they get credentials, and lose them when they should. Rights follow roles and are kept small.',
    'Who granted, changed or removed access (5). Who has it now (6).',
    'Access reviews, and accounts at the identity provider.',
  ],
  [
    'CC6.7, CC6.8',
    SOC_2,
    'Information moves only where it is allowed to. Unapproved or harmful software is kept out or noticed.',
    'Refusals by argument and flow rules (3). Changed tools, and who accepted them (5).',
    'Encryption in transit, devices, and the code that servers run.',
  ],
  [
    'CC7.1, CC7.2',
    SOC_2,
    'Risky changes of configuration, new weaknesses and unusual behaviour are detected and examined.',
    'Daily verifications (1). Alerts and refusals (3). Changes to policy and tools (5).',
    'Vulnerability scanning, and whether anyone examined the alerts.',
  ],
  [
    'CC7.3 to CC7.5',
    SOC_2,
    'Security events are assessed. Incidents are handled by a plan, and recovered from.',
    'Suspensions and revoked keys (5). Losses from a restore (1).',
    'The incident process, and its records.',
  ],
  [
    'A.8.15',
    'ISO/IEC 27001:2022',
    'Activity, errors and other notable events are logged, and the logs are kept, guarded and examined.',
    'A log that shows tampering, verified daily (1), and this summary of it (2 to 5).',
    'Regular review of the log, and the logs of other systems.',
  ],
];

export function controls(sheet: Sheet, facts: ReportFacts): void {
  // The table is read as a whole.
  sheet.makeRoom(590);
  sheet.heading('Where this evidence may help', 'A guide, not an assessment', 'muted');
  sheet.paragraph(
    'This table points an assessor to the evidence. It claims no compliance: whether a requirement applies, and whether it is met, depends on much that Gatehouse cannot see. The requirements are paraphrased, so read their own texts. Numbers in brackets are sections of this report.',
  );
  table(
    sheet,
    [
      { title: 'Clause', width: 78 },
      { title: 'What it is about', width: 155 },
      { title: 'Evidence here', width: 145 },
      { title: 'Not shown here' },
    ],
    controlsOf(facts).map(([text, note, ...cells]) => [{ text, note, bold: true }, ...cells]),
  );
  sheet.note(
    'The AI Act is Regulation (EU) 2024/1689. CC6.4 and CC6.5 concern physical assets, of which this report says nothing.',
  );
  sheet.subheading('Reading names');
  sheet.note(
    'A character that the font lacks, or that leaves no mark, is written as “U+” and its Unicode number in angle brackets. A very long name is cut with “…” and ends with the start of its SHA-256. The jsonl report has every event as it was recorded, also where a list here is cut.',
  );
}
