export { ReportRefused } from './format.js';
export { FORMATS, reportKey } from './formats.js';
export { quoteDateLikeTexts } from './ocsf/dates.js';
export { ocsfEvent, ocsfLine, ocsfStub } from './ocsf/event.js';
export { writeReport } from './write.js';
