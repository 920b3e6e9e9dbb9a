export { compileSchema, unenforcedParts } from './compile-schema.js';
export { listableOutputSchema, listableSchema } from './listable.js';
