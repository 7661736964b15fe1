// Keeps a network namespace alive. Unix sockets cross its border, so they carry its ports to the test's servers.
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { networkInterfaces } from "node:os";
import { pipeline } from "node:stream";

export const bridge = (open) => (near) => pipeline(near.setNoDelay(), open().setNoDelay(), near, () => {});

if (process.argv[1] === import.meta.filename) {
  for (const [port, socket] of JSON.parse(process.argv[2]))
    await once(createServer(bridge(() => connect(socket))).listen(port, "127.0.0.1"), "listening");
  console.log(Object.keys(networkInterfaces()).join());
}
