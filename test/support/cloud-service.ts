// Cursor's Cloud Agents REST API, written from its documentation. Each agent is the fake agent, in a clone of its own.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { listModels } from "./fake-sdk/models.mjs";
import { startTurn } from "./fake-sdk/turn.mjs";

export const CLOUD_KEY = "made-up-key";
const TOOL_NAMES = { edit: "edit_file", delete: "delete_file", shell: "run_terminal_cmd" };
const ROUTES = {
  models: /^GET \/v1\/models$/,
  create: /^POST \/v1\/agents$/,
  usage: /^GET \/v1\/agents\/([^/]+)\/usage$/,
  runs: /^GET \/v1\/agents\/([^/]+)\/runs$/,
  run: /^GET \/v1\/agents\/([^/]+)\/runs\/[^/]+$/,
  stream: /^GET \/v1\/agents\/([^/]+)\/runs\/[^/]+\/stream$/,
  cancel: /^POST \/v1\/agents\/([^/]+)\/runs\/[^/]+\/cancel$/,
};

export async function serveCloud(box) {
  const agents = new Map();
  const requests = [];
  const faults = {};
  const service = {
    models: listModels(),
    keys: [CLOUD_KEY],
    /** What each run is billed, within a subscription. */
    cents: 0,
    /** False makes an agent name a branch, and not push it. */
    pushes: true,
    /** The bodies of the requests to a route. */
    calls: (name) => requests.filter(({ route }) => route === name).map(({ body }) => body),
    /**
     * The next requests to a route get these: `{ status, code, headers }`, "drop" or "silence".
     * The route `reply` is the answer to a `create` that has succeeded.
     */
    fail(route, ...next) {
      faults[route] = next;
    },
  };

  const server = createServer(async (request, response) => {
    const send = (status, body, headers = {}) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(body));
    const refuse = ({ status, code, headers = {} }) =>
      send(status, { error: { code, message: code } }, headers);
    const failed = (name) => {
      const fault = faults[name]?.shift();
      if (fault === "drop") response.destroy();
      else if (fault?.status) refuse(fault);
      return fault;
    };
    const line = `${request.method} ${request.url.split("?")[0]}`;
    const [route, pattern] = Object.entries(ROUTES).find(([, pattern]) => pattern.test(line)) ?? [];
    if (!route) return refuse({ status: 404, code: "not_found" });
    const body = route === "create" ? await json(request) : undefined;
    requests.push({ route, body });
    if (!service.keys.includes(request.headers.authorization?.replace("Bearer ", "")))
      return refuse({ status: 401, code: "unauthorized" });
    if (failed(route)) return;
    if (route === "models") return send(200, { items: service.models });
    if (route === "create") {
      if (agents.has(body.agentId)) return refuse({ status: 409, code: "agent_id_conflict" });
      const agent = new CloudAgent(box, body, service);
      agents.set(body.agentId, agent);
      return (
        failed("reply") ||
        send(201, { agent: { id: body.agentId, latestRunId: agent.run.id }, run: agent.run })
      );
    }
    const agent = agents.get(pattern.exec(line)[1]);
    if (!agent) return refuse({ status: 404, code: "agent_not_found" });
    if (route === "runs") return send(200, { items: [agent.run] });
    if (route === "run") return send(200, agent.run);
    if (route === "stream") return agent.stream(response, Number(request.headers["last-event-id"] ?? 0));
    if (route === "usage") {
      const cost = service.cents ? { rawCostCents: service.cents, chargedCents: 0 } : undefined;
      return send(200, { totalUsage: agent.usage, cost, runs: [] });
    }
    if (!agent.cancel()) return refuse({ status: 409, code: "run_not_cancellable" });
    send(200, { id: agent.run.id });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close().closeAllConnections();
    for (const agent of agents.values()) agent.cancel();
    await Promise.all([...agents.values()].map(({ ended }) => ended));
  });
  return Object.assign(service, { port: server.address().port });
}

/** It clones the repository, works, and pushes a branch, whoever is watching. */
class CloudAgent {
  usage = { inputTokens: 0, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, totalTokens: 0 };
  #frames = [];
  #news = new EventEmitter();
  #stop = new AbortController();

  constructor(box, request, service) {
    const { agentId } = request;
    this.run = {
      id: `run-${crypto.randomUUID()}`,
      agentId,
      status: "CREATING",
      createdAt: new Date().toISOString(),
    };
    this.#tell("status", { status: "CREATING" });
    this.#tell("heartbeat", {});
    this.ended = this.#work(box, request, service).then((end) => {
      Object.assign(this.run, end);
      this.#tell("result", { status: end.status, text: end.result, error: end.error, git: end.git });
      this.#tell("done", {});
    });
  }

  cancel() {
    this.#stop.abort();
    return ["CREATING", "RUNNING"].includes(this.run.status);
  }

  stream(response, from) {
    response.writeHead(200, { "content-type": "text/event-stream" });
    const write = (frame) => (frame.includes("event: done") ? response.end(frame) : response.write(frame));
    this.#frames.slice(from).forEach(write);
    this.#news.on("frame", write);
    response.on("close", () => this.#news.off("frame", write));
  }

  #tell(event, data) {
    this.#frames.push(`id: ${this.#frames.length + 1}\nevent: ${event}\ndata: ${JSON.stringify(data)}\n\n`);
    this.#news.emit("frame", this.#frames.at(-1));
  }

  async #work(box, { agentId, name, prompt, model, mode, repos: [repo], autoCreatePR }, { pushes }) {
    const cwd = join(box.root, agentId);
    const env = { ...box.env, CURSOR_AUTO_TASK: name };
    const identity = ["-c", "user.name=Cursor Agent", "-c", "user.email=agent@example.com"];
    const git = async (...args) =>
      (await execa("git", [...identity, ...args], { cwd, env, extendEnv: false })).stdout;
    await execa("git", ["clone", "--quiet", repo.url, cwd], { env, extendEnv: false });
    await git("checkout", "--quiet", repo.startingRef);
    if (this.#stop.signal.aborted) return { status: "CANCELLED" };
    this.run.status = "RUNNING";
    const flags = mode === "plan" ? ["--mode", "ask"] : ["--force"];
    const turn = startTurn(
      { cwd, env, text: prompt.text, model, flags },
      ({ type, message, call_id, ...rest }) => {
        if (type === "assistant") this.#tell(type, { text: message.content[0].text });
        else this.#tell(type, { ...rest, callId: call_id, name: TOOL_NAMES[rest.name] });
      },
    );
    this.#stop.signal.addEventListener("abort", turn.cancel);
    const { status, result, error, usage } = await turn.result;
    this.usage = usage ?? this.usage;
    const end = { status: status.toUpperCase(), result, error };
    if (status !== "finished" || !(await git("status", "--porcelain"))) return end;
    const branch = `cursor/${agentId}`;
    await git("add", "--all");
    await git("commit", "--quiet", "-m", "Do the task");
    if (pushes) await git("push", "--quiet", "origin", `HEAD:refs/heads/${branch}`);
    const prUrl = autoCreatePR ? "https://example.com/pull/1" : undefined;
    return { ...end, git: { branches: [{ repoUrl: repo.url, branch, prUrl }] } };
  }
}
