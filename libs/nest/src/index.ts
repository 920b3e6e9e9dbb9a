export { CONFIG, ConfigModule, LOG } from './config.module.js';
export { DatabaseModule } from './database.module.js';
export { nestOptions } from './options.js';
export { QueueModule } from './queue.module.js';
export { STATE, StateModule } from './state.module.js';
export { STORAGE, StorageModule } from './storage.module.js';
