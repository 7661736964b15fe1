import type { AnyMessage, Stream } from "@agentclientprotocol/sdk";
import { isObject, type JsonObject, parseObject } from "../../system/json.ts";
import { readLines } from "../../system/lines.ts";
import type { ProcessTree } from "../../system/process-tree.ts";
import { MEBIBYTE } from "../../system/text-file.ts";
import type { AgentRequest } from "../transport.ts";

const MAX_MESSAGE = 32 * MEBIBYTE;
const UPDATES_READ = ["agent_message_chunk", "tool_call", "tool_call_update"];

/**
 * The agent's pipes as the SDK wants them. Its own `ndJsonStream` would answer a stray line, such
 * as a warning, with a protocol error, and could not hold the agent back for a slow reader.
 */
export function messageStream({ stdin, stdout }: ProcessTree, emit: AgentRequest["emit"]): Stream {
  const lines = readLines(stdout, MAX_MESSAGE);
  const nextMessage = async (): Promise<AnyMessage | undefined> => {
    for (;;) {
      const { done, value: line } = await lines.next();
      if (done) return undefined;
      if (line.tail !== undefined) throw new Error(`it sent a message of over ${MAX_MESSAGE / MEBIBYTE} MiB`);
      const message = parseObject(line.text);
      const stray = message?.jsonrpc !== "2.0";
      await emit(
        stray && line.text.trim()
          ? { type: "diagnostic", text: line.text.slice(0, 2000) }
          : { type: "pulse" },
      );
      if (!stray && !isUnreadUpdate(message)) return message as AnyMessage;
    }
  };
  return {
    readable: new ReadableStream<AnyMessage>(
      {
        async pull(controller) {
          const message = await nextMessage();
          if (message) controller.enqueue(message);
          else controller.close();
        },
      },
      { highWaterMark: 0 },
    ),
    // A broken pipe is not reported here, so that what the agent said before it died is still read.
    writable: new WritableStream({ write: (message) => void stdin.write(`${JSON.stringify(message)}\n`) }),
  };
}

/** The SDK prints an error for a kind of update that is newer than itself. */
function isUnreadUpdate({ method, params }: JsonObject): boolean {
  if (method !== "session/update") return false;
  const update = isObject(params) && isObject(params.update) ? params.update : {};
  return !UPDATES_READ.includes(String(update.sessionUpdate));
}
