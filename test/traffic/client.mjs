// Stands in for the agent: makes the calls in CALLS, and prints what it got. Every name leads to loopback.
import { createHash } from "node:crypto";
import dns from "node:dns";
import { readFileSync } from "node:fs";
import { request as plainRequest } from "node:http";
import { connect } from "node:http2";
import { request as secureRequest } from "node:https";
import { buffer } from "node:stream/consumers";

dns.lookup = (_name, options, done) =>
  process.nextTick(() =>
    options.all ? done(null, [{ address: "127.0.0.1", family: 4 }]) : done(null, "127.0.0.1", 4),
  );

const leaveEarly = (how) =>
  how === "exit" ? process.exit(0) : setImmediate(() => process.kill(process.pid));

function exchange(request, body, statusOf, streamOf, leave) {
  return new Promise((resolve, reject) => {
    request.on("error", reject).on("response", (response) => {
      if (leave) return leaveEarly(leave);
      // Reading starts late, so a logger that set the stream flowing would lose data.
      // Not for HTTP/2, where Node 26 itself refuses a late read of a closed stream.
      const start = request.session ? (read) => read() : setImmediate;
      start(() => buffer(streamOf(response)).then((bytes) => resolve([statusOf(response), bytes]), reject));
    });
    request.write(body.subarray(0, 3));
    request.end(body.subarray(3).toString("hex"), "hex");
  });
}

const clients = {
  http({ url, headers, leave }, body) {
    const request = (url.startsWith("https") ? secureRequest : plainRequest)(url, {
      method: "POST",
      headers,
    });
    return exchange(
      request,
      body,
      (response) => response.statusCode,
      (response) => response,
      leave,
    );
  },
  http2({ url, headers, leave }, body) {
    const { origin, pathname, search } = new URL(url);
    const session = connect(origin).on("error", () => {});
    const stream = session.request({ ":method": "POST", ":path": pathname + search, ...headers });
    return exchange(
      stream,
      body,
      (response) => response[":status"],
      () => stream,
      leave,
    ).finally(() => session.close());
  },
  async fetch({ url, headers, leave }, body) {
    const response = await fetch(url, { method: "POST", headers, body });
    if (leave) leaveEarly(leave);
    return [response.status, Buffer.from(await response.arrayBuffer())];
  },
};

for (const call of JSON.parse(readFileSync(process.env.CALLS, "utf8"))) {
  const result = await clients[call.client](call, Buffer.from(call.body ?? "", "base64")).then(
    ([status, bytes]) => `${status} ${bytes.length} ${createHash("sha256").update(bytes).digest("hex")}`,
    (error) => `failed ${error.code ?? error.cause?.code}`,
  );
  console.log(result);
}
