// Preloaded into Gatehouse. Pinned data names the loopback ports that its servers had then, and
// REDIRECTED_PORTS gives the ones that stand in for them, so that no stored address has to be edited.
const { Socket } = process.getBuiltinModule('node:net');

const ports = JSON.parse(process.env.REDIRECTED_PORTS);
const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  // `net.connect` passes its arguments on as one array.
  const list = Array.isArray(args[0]) ? args[0] : args;
  const port = ports[list[0]?.port];
  if (port) list[0] = { ...list[0], port };
  return connect.apply(this, args);
};
