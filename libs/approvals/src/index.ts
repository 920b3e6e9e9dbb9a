export {
  callersAskingAs,
  expireDue,
  spendApproval,
  voidApproval,
  voidApprovalsOf,
} from './close.js';
export { askForApproval, type Asker } from './ask.js';
export { bindingOf, findApproval, scopeOf } from './find.js';
export { makeVisible, requestOf, type ApprovalRequest } from './request.js';
export { castVote, objectionTo, tally, VOTE_REFUSALS, VoteRefused, type Voter } from './vote.js';
export { ApprovalWatch } from './watch.js';
