import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** The body of a finished answer. */
export const answer = (value) => ({
  response: typeof value === "string" ? value : JSON.stringify(value),
  done: true,
  done_reason: "stop",
});

/**
 * For replies that the real server cannot be made to give. `respond` returns the body for
 * /api/generate, or returns nothing and deals with the response itself.
 */
export async function mockOllama(respond, port = 0) {
  const arrivals = new EventEmitter();
  const mock = {
    url: "",
    requests: [],
    loaded: ["qwen2.5:latest"],
    pulled: ["qwen2.5:latest"],
    respond,
    async received(count) {
      while (mock.requests.length < count) await once(arrivals, "request");
      return mock.requests[count - 1];
    },
  };
  const server = createServer(async (request, response) => {
    const send = (body) =>
      body && response.setHeader("content-type", "application/json").end(JSON.stringify(body));
    const listing = { "/api/ps": mock.loaded, "/api/tags": mock.pulled }[request.url];
    if (listing) return send({ models: listing.map((row) => (row.name ? row : { name: row })) });
    if (request.url === "/api/version") return send({ version: "0.24.0" });
    const body = { ...JSON.parse(await text(request)), headers: request.headers };
    mock.requests.push(body);
    arrivals.emit("request");
    send(await mock.respond(body, response));
  });
  await once(server.listen(Number(port), "127.0.0.1"), "listening");
  mock.url = `http://127.0.0.1:${server.address().port}`;
  onTestFinished(() => server.close().closeAllConnections());
  return mock;
}
