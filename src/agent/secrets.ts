import { isCredentialName, redactKnown, SHORTEST_SECRET, streamRedactor } from "../system/redact.ts";
import { parseAgentArguments } from "./arguments.ts";
import type { AgentEvent, Transport } from "./transport.ts";

/** The values of credential flags and headers. */
export function secretsInArguments(args: string[]): string[] {
  // A flag at a time, since one may be repeated, and an unknown one may take a value too.
  const values = args.flatMap((arg, index) => {
    const pair = arg.startsWith("-") ? args.slice(index, index + 2) : [];
    const { flags, prompt } = parseAgentArguments(pair);
    return [...flags].flatMap(
      ([name, value]) => ((name === "header" || isCredentialName(name)) && (value || prompt)) || [],
    );
  });
  // A header's value may be shown alone, with or without a scheme such as Bearer.
  const parts = values.flatMap((value) =>
    [/^[\w-]+: */, /^[\w-]+: *\w+ +/].map((start) => value.replace(start, "")),
  );
  return [...values, ...parts.filter((value) => value.length >= SHORTEST_SECRET)];
}

/** Masks known values and private keys as they arrive. Logs and recordings also mask what only looks secret. */
export function withSecretsMasked(transport: Transport): Transport {
  return {
    ...transport,
    async run(request) {
      const redactLines = streamRedactor();
      const masked = (event: AgentEvent): AgentEvent => {
        if ("text" in event) return { ...event, text: redactLines(event.text) };
        return "action" in event ? { ...event, action: redactKnown(event.action) } : event;
      };
      const outcome = await transport.run({ ...request, emit: (event) => request.emit(masked(event)) });
      return { ...outcome, answer: streamRedactor()(outcome.answer) };
    },
  };
}
