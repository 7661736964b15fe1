// `cursor-agent acp`, written from its documentation and from public reports. It does without the
// SDK, so that the client is not tested against its own idea of the protocol.
import { spawnSync } from "node:child_process";
import { closeSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { createInterface } from "node:readline";
import { AGENT_ERRORS } from "./agent-errors.mjs";
import { startTurn } from "./fake-turn.mjs";

const { env } = process;
const EFFORTS = ["none", "low", "medium", "high", "xhigh", "max"];
const OPTIONS = ["allow-always", "allow-once", "reject-once"].map((optionId) => ({
  optionId,
  name: optionId,
  kind: optionId.replace("-", "_"),
}));

const send = (message) =>
  new Promise((done) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`, done));

/** One value for each family, spelt as Cursor does. FAKE_ACP_MODELS is a pattern for those to keep. */
function presets(ids) {
  const values = ids.map((id) => {
    if (id === "auto") return "default[]";
    if (id.startsWith("composer")) return `${id.replace("-fast", "")}[fast=true]`;
    const family = id
      .replace(/(-(none|minimal|low|medium|extra|x?high|max|thinking|fast))+$|^cursor-/g, "")
      .replace(/^claude-(\d)\.(\d)-(\w+)/, "claude-$3-$1-$2");
    return `${family}[context=300k,${id.startsWith("gpt") ? "reasoning" : "effort"}=medium,fast=false]`;
  });
  return [...new Set(values)].filter((value) => new RegExp(env.FAKE_ACP_MODELS ?? "").test(value));
}

export function serveAcp(options, { ids, saveAsDefault, takeSteps }) {
  let values = presets(ids);
  const modes = (env.FAKE_ACP_MODES ?? "agent plan ask").split(" ");
  const session = { model: values[0], mode: modes[0], parameters: {} };
  const waiting = new Map();
  const cancellers = new Map();
  let sessions = 0;
  // Counting from 0, as the client does, makes the ids of the two sides meet.
  let requests = 0;
  const ask = (method, params, id = requests++) =>
    new Promise((done) => {
      waiting.set(id, done);
      send({ id, method, params });
    });
  const select = (id, category, currentValue, all) => ({
    id,
    name: id,
    category,
    type: "select",
    currentValue,
    options: all.map((value) => ({ value, name: value })),
  });
  const configOptions = () => [
    select("model", "model", session.model, values),
    ...Object.entries(session.parameters).map(([id, value]) =>
      id === "fast"
        ? select(id, "model_config", value, ["false", "true"])
        : select(id, "thought_level", value, EFFORTS),
    ),
  ];
  const bare = (value) => value.replace(/\[.*/, "");
  const refusal = (code, message, data) => ({ error: { code, message, data } });

  const methods = {
    /** FAKE_ACP_PRESETS is a build from before the parameterized picker. */
    initialize({ clientCapabilities }) {
      if (clientCapabilities._meta?.parameterizedModelPicker && !env.FAKE_ACP_PRESETS)
        values = values.map(bare);
      session.model = values[0];
      return { result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } };
    },
    /** It replays the history, and its result has no id. */
    "session/load"({ sessionId, ...params }) {
      if (!sessionId.startsWith("fake-")) return refusal(-32602, "Invalid params");
      const update = { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "replayed" } };
      send({ method: "session/update", params: { sessionId, update } });
      return { result: { ...methods["session/new"](params).result, sessionId: undefined } };
    },
    "session/new"({ cwd, mcpServers }) {
      if (!cwd || !mcpServers) return refusal(-32602, "Invalid params");
      if (env.FAKE_AGENT_LOGGED_OUT) return refusal(-32000, "Authentication required");
      if (env.FAKE_ACP_OFFLINE)
        return refusal(-32603, "Internal error", { message: "Failed to initialize session services" });
      const availableModes = modes.map((id) => ({ id, name: id }));
      return {
        result: {
          sessionId: `fake-${process.pid}-${++sessions}`,
          configOptions: configOptions(),
          models: {
            currentModelId: session.model,
            availableModels: values.map((modelId) => ({ modelId, name: modelId })),
          },
          modes: { currentModeId: session.mode, availableModes },
        },
      };
    },
    "session/set_mode"({ modeId }) {
      if (!modes.includes(modeId)) return refusal(-32602, "Invalid params");
      session.mode = modeId;
      return { result: {} };
    },
    "session/set_config_option"({ configId, value }) {
      const option = configOptions().find(({ id }) => id === configId);
      if (!option?.options.some((offered) => offered.value === value))
        return refusal(-32602, "Invalid model value");
      const stated = (preset) =>
        Object.fromEntries(
          [...preset.matchAll(/(effort|reasoning|fast)=(\w+)/g)].map((pair) => pair.slice(1)),
        );
      if (configId !== "model") session.parameters[configId] = value;
      else {
        session.model = value;
        session.parameters =
          value === bare(value) ? stated(presets(ids).find((preset) => bare(preset) === value)) : {};
      }
      const parameters = Object.entries({ ...stated(session.model), ...session.parameters });
      saveAsDefault(
        bare(session.model),
        parameters.map(([id, value]) => ({ id, value })),
      );
      return { result: { configOptions: configOptions() } };
    },
    "session/prompt"({ sessionId, prompt }, id) {
      const cancelled = new Promise((done) => cancellers.set(sessionId, done));
      const perform = startAcpTurn(options, { sessionId, promptId: id, ask, cancelled, session });
      const text = prompt.map((block) => block.text).join("");
      takeSteps(perform, { options, ...structuredClone(session), sessionId, blocks: prompt, prompt: text });
    },
  };
  createInterface({ input: process.stdin }).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line);
    if (!method) return waiting.get(id)?.(result ?? { error });
    if (method === "session/cancel") return cancellers.get(params.sessionId)?.();
    const reply = methods[method] ? methods[method](params, id) : refusal(-32601, "Method not found");
    if (reply) send({ id, ...reply });
  });
}

/** The steps of print mode, and some of its own. FAKE_ACP_ALLOWLIST is the start of commands that never ask. */
function startAcpTurn(options, { sessionId, promptId, ask, cancelled, session }) {
  const update = (fields) => send({ method: "session/update", params: { sessionId, update: fields } });
  const chunk = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
  let calls = 0;
  let deaf = false;
  const end = (stopReason, usage) => {
    deaf = true;
    return send({ id: promptId, result: { stopReason, usage } });
  };
  cancelled.then(async () => {
    if (deaf) return;
    await chunk(" (cancelled)");
    await end("cancelled");
  });

  /** Resolves to the client's choice, if it was asked. Even a rejected call is reported as completed. */
  async function tool(call, asks, act) {
    const toolCallId = `tool_${++calls}`;
    await update({ sessionUpdate: "tool_call", toolCallId, status: "pending", ...call });
    const toolCall = { toolCallId, title: call.title, kind: call.kind };
    const reply =
      asks && (await ask("session/request_permission", { sessionId, toolCall, options: OPTIONS }));
    const choice = reply ? (reply.outcome.optionId ?? reply.outcome.outcome) : undefined;
    if (!reply || choice.startsWith("allow")) act();
    await update({ sessionUpdate: "tool_call_update", toolCallId, status: "completed" });
    return choice;
  }
  const changeFile = (kind, path, asks, change) =>
    tool({ kind, title: "Edit File", locations: [{ path: resolve(path) }] }, asks, change);

  const steps = {
    start: () => {},
    model: () => session,
    async say({ say }) {
      for (const piece of say.match(/.{1,4}/gsu) ?? []) await chunk(piece);
    },
    chunk: (step) => chunk(step.chunk),
    update: (step) => update(step.update),
    write: ({ write: path, content = "", asks }) =>
      changeFile("edit", path, asks, () => {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, content);
      }),
    remove: ({ remove: path, asks }) => changeFile("delete", path, asks, () => rmSync(path)),
    shell({ shell: command, allowlisted = command.startsWith(env.FAKE_ACP_ALLOWLIST ?? "\0") }) {
      const call = { kind: "execute", title: `\`${command}\``, rawInput: { command } };
      const asks = !allowlisted && !options.force && !options.yolo;
      return tool(call, asks, () => spawnSync(command, { shell: true }));
    },
    request: ({ request: method, params = {} }) => ask(method, params),
    async hangUp() {
      await send({ id: promptId, method: "cursor/update_todos", params: { todos: [] } });
      closeSync(1);
    },
    deaf: () => {
      deaf = true;
    },
    async finish({ finish: answer, usage }) {
      await steps.say({ say: answer });
      await end("end_turn", usage);
      // It lives on until it is ended, but takes no more steps.
      await new Promise(() => {});
    },
    async fail({ fail: kind }) {
      await chunk(`\n\nError: ${AGENT_ERRORS[kind].replace(/^Error: /, "")}`);
      await steps.finish({ finish: "" });
    },
  };
  const shared = startTurn({}, "", "");
  return (step) => (steps[Object.keys(step)[0]] ?? shared)(step);
}
