import { statSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { closedPortUrl, POSIX } from "../support/sandbox.ts";
import { frame, HAS_OPENSSL, trafficRig } from "./rig.ts";

const RPC = "/aiserver.v1.AiService/GetDefaultModelForCli";
const MODEL = "gpt-5.2-low";
const JSON_BODY = JSON.stringify({ model: MODEL });

describe.skipIf(!HAS_OPENSSL).each(["http", "http2", "fetch"])("calls by %s", (client) => {
  test("are logged once, privately, with no secret", async () => {
    const rig = await trafficRig();
    const body = `{"model":"${MODEL}","prompt":"HUSH","key":"claude-4-HUSH","pin":"gpt-5-123456"}`;
    const headers = {
      authorization: "Bearer HUSH",
      cookie: "HUSH",
      "x-new": "HUSH",
      "content-type": "application/json; a=HUSH",
    };
    const { stderr } = await rig.logged(
      [`${RPC}?HUSH=HUSH`, "/auth/HUSH1/token/hush"].map((path) => ({
        client,
        url: rig.url(path),
        headers,
        body,
      })),
      { CURSOR_AUTO_LOG_VERBOSE: "1" },
      ["--api-key", "HUSH", "--auth-token=HUSH", "-aHUSH", "--hush", "-p", "HUSH"],
    );
    expect(rig.calls()).toMatchObject([
      {
        v: 1,
        client,
        host: "traffic-test.cursor.sh",
        reqMethod: "POST",
        reqPath: RPC,
        reqHeaders: { authorization: "<redacted>", "content-type": "application/json" },
        reqBodyLen: body.length,
        reqScan: { modelHits: [MODEL] },
        respStatus: 200,
        respBodyLen: body.length,
        respScan: { modelHits: [MODEL] },
        durMs: expect.any(Number),
      },
      { reqPath: "/auth/*/token/*" },
    ]);
    expect(rig.calls().filter(({ error }) => error)).toEqual([]);
    expect(stderr).toContain(RPC);
    expect(rig.read("cursor-auto.log") + stderr).not.toMatch(/hush|-123456/i);
    if (POSIX) expect(statSync(join(rig.cwd, "cursor-auto.log")).mode & 0o777).toBe(0o600);
  });

  test("go and come as they would unlogged, failures included", async () => {
    const rig = await trafficRig();
    const calls = [
      { client, url: rig.url("/large"), body: Buffer.alloc(3_000_000, "é1") },
      {
        client,
        url: rig.url("/broken"),
        headers: { "content-type": "application/connect+proto" },
        body: frame("not gzip", 1),
      },
      { client, url: rig.url("/drop") },
      { client, url: await closedPortUrl() },
    ];
    const plain = await rig.unlogged(calls);
    const sent = rig.received.splice(0);
    const logged = await rig.logged(calls, { CURSOR_AUTO_LOG_ALL_HOSTS: "1" });
    expect(logged).toMatchObject({ exitCode: 0, stdout: plain.stdout });
    expect(rig.received).toEqual(sent);
    expect(rig.calls()).toMatchObject([
      { reqBodyLen: 3_000_000, respBodyLen: 3_000_000 },
      { respScan: { partial: true } },
      { error: expect.any(String) },
      { respStatus: null, error: "ECONNREFUSED" },
    ]);
  });

  test("are scanned through compression and Connect frames", async () => {
    const rig = await trafficRig();
    const packed = [
      ["gzip", gzipSync],
      ["deflate", deflateSync],
      ["deflate", deflateRawSync],
      ["br", brotliCompressSync],
    ];
    // The tag after the id reads as the digit 2.
    const protobuf = Buffer.from("\x0a\x0acomposer-92\x01x");
    await rig.logged([
      ...packed.map(([name, pack]) => ({
        client,
        url: rig.url(RPC),
        headers: { "content-encoding": name },
        body: pack(JSON_BODY),
      })),
      {
        client,
        url: rig.url(RPC),
        headers: { "content-type": "application/connect+proto", "connect-content-encoding": "gzip" },
        body: Buffer.concat([frame(protobuf), frame(gzipSync(JSON_BODY), 1), frame("{}", 2)]),
      },
    ]);
    const expected = [...packed.map(() => [MODEL]), ["composer-9", MODEL]];
    expect(rig.calls().map(({ reqScan }) => reqScan.modelHits)).toEqual(expected);
    expect(rig.calls().map(({ respScan }) => respScan.modelHits)).toEqual(expected);
  });

  test("are scanned only up to the cap", async () => {
    const rig = await trafficRig();
    const body = `${JSON_BODY}${" ".repeat(500_000)}gpt-5-mini`;
    const calls = [
      { client, url: rig.url(RPC), body },
      { client, url: rig.url(RPC), body: gzipSync(body), headers: { "content-encoding": "gzip" } },
    ];
    await rig.logged(calls, { CURSOR_AUTO_LOG_SCAN_CAP: "10000" });
    const respScan = { modelHits: [MODEL], partial: true };
    expect(rig.calls()).toMatchObject([{ respBodyLen: body.length, respScan }, { respScan }]);
  });

  test("to other hosts, or in plain HTTP, are logged only on request", async () => {
    const rig = await trafficRig();
    const hosts = ["cursor.com", "notcursor.sh", "cursor.sh.example.test"];
    const urls = hosts.map((host) => rig.url("/", host));
    if (client !== "http2") urls.push(rig.url("/", "cursor.com", "http"));
    const calls = urls.map((url) => ({ client, url }));
    await rig.logged(calls);
    expect(rig.calls().map(({ host }) => host)).toEqual(["cursor.com"]);
    await rig.logged(calls, { CURSOR_AUTO_LOG_ALL_HOSTS: "1" });
    expect(rig.calls().map(({ respStatus }) => respStatus)).toEqual([200, ...urls.map(() => 200)]);
  });

  test("leave a trace when the agent exits or is killed part-way", async () => {
    const rig = await trafficRig();
    await rig.logged([{ client, url: rig.url("/hang"), leave: "exit" }]);
    expect(rig.calls()).toMatchObject([{ respStatus: 200, error: "OPEN_AT_EXIT" }]);
    await rig.logged([{ client, url: rig.url("/hang"), leave: "kill" }]);
    expect(JSON.parse((await rig.auto(["traffic", "--json"])).stdout)).toMatchObject({ unfinished: 1 });
  });
});
