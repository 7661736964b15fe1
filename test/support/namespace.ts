import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";
import { bridge } from "./namespace-holder.mjs";

const HOLDER = join(import.meta.dirname, "namespace-holder.mjs");
const LOOPBACK_UP = ["sh", "-c", 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"', "sh"];

/** The flags of unshare and nsenter. Root needs no user namespace, and some containers allow it none. */
const [CREATE, ENTER] =
  process.getuid?.() === 0 && works(["--net"])
    ? [["--net"], ["--net"]]
    : [
        ["--map-root-user", "--net"],
        ["--user", "--net", "--preserve-credentials"],
      ];

export const HAS_NAMESPACES = works(CREATE);

function works(flags) {
  return spawnSync("unshare", [...flags, ...LOOPBACK_UP, "nsenter", "--version"]).status === 0;
}

/**
 * From now on, all that the sandbox starts runs in a network namespace with nothing but loopback. Other people's
 * clients run only there. The test's own servers on `ports` are reachable at the same addresses, and nothing else is.
 */
export async function isolate(box, ports = []) {
  const all = [box.agent.port, ...ports];
  const socketOf = (port) => join(box.root, `${port}.sock`);
  for (const port of all) {
    const server = createServer(bridge(() => connect(port, "127.0.0.1"))).listen(socketOf(port));
    onTestFinished(() => void server.close());
    await once(server, "listening");
  }
  const sockets = JSON.stringify(all.map((port) => [port, socketOf(port)]));
  const holder = box.exec("unshare", [...CREATE, ...LOOPBACK_UP, process.execPath, HOLDER, sockets]);
  const [ready] = await Promise.race([
    once(createInterface({ input: holder.stdout }), "line"),
    holder.then(() => []),
  ]);
  if (ready !== "lo") throw new Error(`no namespace with only loopback: ${ready ?? (await holder).stderr}`);
  box.launch.prefix = ["nsenter", `--target=${holder.pid}`, ...ENTER, "--"];
}
