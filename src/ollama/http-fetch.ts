import { request as httpRequest, type IncomingMessage } from "node:http";
import { parseObject } from "../system/json.ts";
import { MEBIBYTE } from "../system/text-file.ts";

const MAX_REPLY_BYTES = 8 * MEBIBYTE;

/**
 * As much of `fetch` as the ollama package uses. Node's own costs 150 ms and gives up after five
 * minutes; and the package prints to stdout when an error is not JSON, so that never reaches it.
 */
export function httpFetch(signal: AbortSignal, auth: string | undefined): typeof fetch {
  const send = async (url: string, { method, headers, body }: RequestInit): Promise<object> => {
    const request = url.startsWith("https:") ? process.getBuiltinModule("node:https").request : httpRequest;
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      request(
        url,
        { method, headers: headers as Record<string, string>, auth, signal, agent: false },
        resolve,
      )
        .on("error", reject)
        .end(body);
    });
    const status = reply.statusCode ?? 0;
    const json = parseObject(await readBody(reply));
    if (!json) throw new Error(`its reply (HTTP ${status}) is not a JSON object`);
    return {
      ok: status >= 200 && status < 300,
      status,
      statusText: reply.statusMessage,
      headers: new Map([["content-type", "application/json"]]),
      json: async () => json,
    };
  };
  return send as typeof fetch;
}

async function readBody(reply: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of reply) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error("its reply has no end");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
