// Preloaded into Gatehouse, and so into its embedded database. It adds the milliseconds in the file
// CLOCK_FILE to the wall clock, and leaves the monotonic clock alone, as setting a machine's clock does.
const { readFileSync } = process.getBuiltinModule('node:fs');

const trueNow = Date.now;
let [offset, readAt] = [0, -Infinity];

Date.now = () => {
  if (performance.now() - readAt > 20)
    [offset, readAt] = [Number(readFileSync(process.env.CLOCK_FILE, 'utf8')), performance.now()];
  return trueNow() + offset;
};
globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
  construct: (target, args, newTarget) =>
    Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
