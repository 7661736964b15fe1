import { ClientRequest, type IncomingMessage } from "node:http";
import { errorCode } from "../system/problem.ts";
import { headerValues } from "./body.ts";
import type { Call, Recorder } from "./recorder.ts";
import { tap } from "./tap.ts";

/** node:http and node:https. Both make a ClientRequest, however they are imported or called. */
export function watchHttp(recorder: Recorder): void {
  const calls = new WeakMap<ClientRequest, Call | undefined>();
  const callOf = (request: ClientRequest): Call | undefined => {
    if (!calls.has(request)) {
      const { protocol, host, method, path } = request;
      calls.set(
        request,
        recorder.begin({ client: "http", secure: protocol === "https:", host, method, path }),
      );
    }
    return calls.get(request);
  };

  for (const name of ["write", "end"]) {
    tap(ClientRequest.prototype, name, ([chunk, encoding], request) => {
      const call = callOf(request);
      if (!call || request.writableEnded) return;
      if (!request.headersSent || name === "end") call.request.headers = headerValues(request.getHeaders());
      call.request.add(chunk, encoding);
    });
  }
  tap(ClientRequest.prototype, "emit", ([event, detail], request) => {
    // These come while the request is still being made, before it has a host.
    if (event === "newListener" || event === "removeListener") return;
    const call = callOf(request);
    if (!call) return;
    if (event === "error") call.fail(errorCode(detail));
    if (event === "close") call.fail("ABORTED");
    if (event !== "response" && event !== "upgrade" && event !== "connect") return;
    const response = detail as IncomingMessage;
    call.status = response.statusCode;
    call.response.headers = headerValues(response.headers);
    if (event === "response") watchResponse(call, response);
    else call.end();
  });
}

function watchResponse(call: Call, response: IncomingMessage): void {
  tap(response, "push", ([chunk]) => (chunk === null ? call.end() : call.response.add(chunk)));
}
