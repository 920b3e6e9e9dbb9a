export { ReportRefused } from './format.js';
export { FORMATS, reportKey } from './formats.js';
export { ocsfEvent, ocsfLine, ocsfStub } from './ocsf/event.js';
export { writeReport } from './write.js';
