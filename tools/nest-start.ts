// What `nest start` runs: `gatehouse start`, or the command after `--`. The apps share the embedded database only in one process.
if (process.argv.length === 2) process.argv.push('start');
await import('../apps/cli/src/main.js');
