import http2, { type ClientHttp2Session, type ClientHttp2Stream } from "node:http2";
import { syncBuiltinESMExports } from "node:module";
import { promisify } from "node:util";
import { errorCode } from "../system/problem.ts";
import { headerValues } from "./body.ts";
import type { Recorder } from "./recorder.ts";
import { harmlessly, tap } from "./tap.ts";

/** node:http2. A session that `isWatched` elsewhere is left out, or its calls would be logged twice. */
export function watchHttp2(recorder: Recorder, isWatched: (session: object) => boolean): void {
  const watchSession = (session: ClientHttp2Session): ClientHttp2Session => {
    harmlessly(() => {
      const value = new Proxy(session.request, {
        apply(request, self, args) {
          const stream: ClientHttp2Stream = Reflect.apply(request, self, args);
          harmlessly(() => isWatched(session) || watchStream(recorder, stream));
          return stream;
        },
      });
      Object.defineProperty(session, "request", { value, writable: true, configurable: true });
    });
    return session;
  };

  const original = http2.connect;
  const connect = (...args: unknown[]): ClientHttp2Session =>
    watchSession(Reflect.apply(original, http2, args));
  Object.defineProperty(connect, promisify.custom, {
    value: (...args: unknown[]) => Reflect.apply(promisify(original), http2, args).then(watchSession),
  });
  http2.connect = connect;
  syncBuiltinESMExports();
}

function watchStream(recorder: Recorder, stream: ClientHttp2Stream): void {
  const sent = headerValues(stream.sentHeaders);
  const call = recorder.begin({
    client: "http2",
    secure: sent[":scheme"] === "https",
    host: sent[":authority"] ?? sent.host ?? "",
    method: sent[":method"] ?? "GET",
    path: sent[":path"] ?? "",
  });
  if (!call) return;
  call.request.headers = sent;
  // Before the session connects, Node calls _write again with the same data, so the public methods are watched.
  for (const name of ["write", "end"]) {
    tap(stream, name, ([chunk, encoding]) => stream.writableEnded || call.request.add(chunk, encoding));
  }
  const settle = (): void =>
    stream.rstCode || call.status === undefined ? call.fail("ABORTED") : call.end();
  tap(stream, "push", ([chunk]) => call.response.add(chunk));
  tap(stream, "emit", ([event, detail]) => {
    if (event === "response" || event === "trailers") {
      Object.assign(call.response.headers, headerValues(detail));
      call.status = Number(call.response.headers[":status"]);
    }
    if (event === "error") call.fail(errorCode((detail as Error).cause ?? detail));
    // An agent may exit on `end`, before `close`. A stream that failed ends too, and its error follows.
    if (event === "close" || (event === "end" && stream.writableEnded && !stream.destroyed)) settle();
  });
}
