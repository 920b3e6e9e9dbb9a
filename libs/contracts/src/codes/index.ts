export { PROBLEMS, type ProblemCode } from './problems.js';
export { OWN_FAULTS, REFUSALS, refusalLabel, type RefusalCode } from './refusals.js';
export { REJECTIONS, type RejectionCode } from './rejections.js';
export { TOKEN_FAULTS, TOKEN_ID_LENGTH, type TokenFault } from './token-faults.js';
