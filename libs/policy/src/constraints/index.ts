export { argumentsSchema, type ArgumentsCheck } from './arguments.js';
export { compileWildcard } from './glob.js';
