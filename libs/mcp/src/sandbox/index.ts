export { CommandRefused, type Command } from './command.js';
export { findRuntime } from './runtime.js';
export { Sandbox } from './sandbox.js';
export type { SandboxedProcess } from './process.js';
