import { subscribe } from "node:diagnostics_channel";
import { errorCode } from "../system/problem.ts";
import { headerValues } from "./body.ts";
import type { Call, Recorder } from "./recorder.ts";
import { harmlessly, tap } from "./tap.ts";

/** Each channel's message has some of these. */
interface Message {
  request: { origin: string | URL; method: string; path: string; headers: unknown };
  response: { statusCode: number; headers: unknown };
  error: unknown;
  socket: object;
}

/**
 * Global fetch, and any other undici, by the events that it publishes. `fetch` itself is left alone,
 * since cloning a response would read ahead of its owner. Returns a test for undici's HTTP/2 sessions.
 */
export function watchFetch(recorder: Recorder): (session: object) => boolean {
  const calls = new WeakMap<object, Call>();
  const sockets = new WeakSet<object>();
  const on = (name: string, see: (message: Message) => void): void =>
    subscribe(`undici:${name}`, (message) => harmlessly(() => see(message as Message)));

  on("request:create", ({ request }) => {
    const { protocol, host } = new URL(request.origin);
    const { method, path } = request;
    const call = recorder.begin({ client: "fetch", secure: protocol === "https:", host, method, path });
    if (!call) return;
    calls.set(request, call);
    call.request.headers = headerValues(request.headers);
    // undici keeps this header apart from the rest.
    const type: unknown = Reflect.get(request, "contentType");
    if (typeof type === "string") call.request.headers["content-type"] = type;
    // Node 20's undici publishes no bodies, and later ones renamed the method that receives them.
    tap(request, "onBodySent", ([chunk]) => call.request.add(chunk));
    const receiver = "onResponseData" in request ? "onResponseData" : "onData";
    tap(request, receiver, ([chunk]) => call.response.add(chunk));
    for (const name of ["onUpgrade", "onRequestUpgrade"]) {
      tap(request, name, ([status]) => {
        if (typeof status === "number") call.status = status;
        call.end();
      });
    }
  });
  on("request:headers", ({ request, response }) => {
    const call = calls.get(request);
    if (!call) return;
    call.status = response.statusCode;
    call.response.headers = headerValues(response.headers);
  });
  on("request:trailers", ({ request }) => calls.get(request)?.end());
  on("request:error", ({ request, error }) =>
    calls
      .get(request)
      ?.fail((error as Error | undefined)?.name === "AbortError" ? "ABORTED" : errorCode(error)),
  );
  on("client:connected", ({ socket }) => sockets.add(socket));

  // `session.socket` is a proxy. The real one is kept under a symbol.
  return (session) =>
    Object.getOwnPropertySymbols(session).some((key) => sockets.has(Reflect.get(session, key)));
}
