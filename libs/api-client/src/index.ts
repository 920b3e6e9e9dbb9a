export { ApiError, type Fault } from './api-error.js';
export { Client } from './client.js';
export { ROLES_OF } from './generated/roles.js';
export type { Answer, Arguments, Body, Input, Item, ListRoute, Route } from './routes.js';
export { clientSettings, MCP_CLIENTS, type McpClient } from './client-settings.js';
export { causeOfEvent, refusalCause } from './refusal-cause.js';
export { connectorCommand, pageOfView, targetText, waitingAt } from './servers.js';
export {
  actorName,
  eventNote,
  homeHolder,
  sizeText,
  slashed,
  subjectName,
  TASK_WORDS,
  THREAT_SCALE,
} from './wording.js';
