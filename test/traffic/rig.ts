import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { sandbox } from "../support/sandbox.ts";

export const HAS_OPENSSL = spawnSync("openssl", ["version"]).status === 0;
/** The agent brings its own Node, so these tests can be pointed at another. */
const AGENT_NODE = process.env.TEST_AGENT_NODE ?? process.execPath;
const CLIENT = join(import.meta.dirname, "client.mjs");
const NAMES = ["traffic-test.cursor.sh", "cursor.com", "notcursor.sh", "cursor.sh.example.test"];

/** Loopback servers that echo a body with its type and encoding, and a client to run as the agent. */
export async function trafficRig() {
  const box = await sandbox({ CURSOR_AGENT_BIN: AGENT_NODE });
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(box.root, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test";
  const names = `subjectAltName=${NAMES.map((name) => `DNS:${name}`)}`;
  execFileSync("openssl", [...request.split(" "), "-addext", names, "-keyout", key, "-out", cert], {
    stdio: "ignore",
  });

  const received = [];
  const echo = async (incoming, response) => {
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    received.push({ url: incoming.url, headers: { ...incoming.headers }, body: body.toString("base64") });
    const echoed = Object.entries(incoming.headers).filter(([name]) => /content-(type|encoding)$/.test(name));
    response.writeHead(200, { ...Object.fromEntries(echoed), "set-cookie": "id=HUSH" });
    if (incoming.url === "/hang") response.write(body);
    else if (incoming.url === "/drop") response.write(body, () => response.destroy(new Error("dropped")));
    else response.end(body);
  };
  const servers = {
    https: createSecureServer({ key: box.read(key), cert: box.read(cert), allowHTTP1: true }, echo),
    http: createServer(echo),
  };
  for (const server of Object.values(servers)) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
  }

  const environment = (calls, env) => ({
    CALLS: box.write(
      "calls.json",
      calls.map((call) => ({ ...call, body: Buffer.from(call.body ?? "body").toString("base64") })),
    ),
    NODE_EXTRA_CA_CERTS: cert,
    ...env,
  });
  return {
    ...box,
    received,
    url: (path, host = NAMES[0], scheme = "https") =>
      `${scheme}://${host}:${servers[scheme].address().port}${path}`,
    logged: (calls, env = {}, args = []) =>
      box.run("cursor-agent-logged", [CLIENT, ...args], { env: environment(calls, env) }),
    unlogged: (calls) => box.exec(AGENT_NODE, [CLIENT], { env: environment(calls, {}) }),
    calls: () => box.readLines("cursor-auto.log").filter(({ event }) => event === "http"),
  };
}

export function frame(bytes, flags = 0) {
  const header = Buffer.from([flags, 0, 0, 0, 0]);
  header.writeUInt32BE(bytes.length, 1);
  return Buffer.concat([header, Buffer.from(bytes)]);
}
