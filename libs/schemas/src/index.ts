export { compileSchema, unenforcedParts } from './compile-schema.js';
export { listableSchema } from './listable.js';
