// Nothing here looks for secrets. Each function keeps what has a known harmless form, and drops the rest.
import { parseAgentArguments } from "../agent/arguments.ts";
import { REDACTED } from "../system/redact.ts";

/** By lower-case name. */
export type HeaderValues = Record<string, string>;

const HIDDEN = "*";
const METHOD = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|CONNECT|TRACE)$/;
const HOST = /^(?:[a-z\d_.-]{1,253}|[a-f\d:.]{2,45})$/;
const RPC = /^\/(?:[a-z_]{1,24}\d?\.){1,5}[A-Z][A-Za-z]{1,60}\d?\/(?:[A-Z]{1,4}[a-z]+){1,10}[A-Z]{0,4}\d?$/;
const PATH_WORD = /^(?:[a-z]{1,15}(?:[-_.][a-z]{1,15})?\d?)?$/;
const BEFORE_A_SECRET = /token|key|secret|pass|session|credential/i;
const MAX_SEGMENTS = 8;
const HEADER_NAME = /^[a-z]{1,15}(?:-[a-z]{1,15}){0,5}$/;
const ERROR_CODE = /^[A-Z]{2,15}(?:2?_[A-Z]{1,15}){0,7}$/;

const ENCODING = /^(?:identity|gzip|deflate|br|zstd)$/;
const MEDIA_TYPE =
  /^(?:application\/(?:(?:connect\+|grpc\+|grpc-web\+)?(?:json|proto)|grpc|x-protobuf|octet-stream|x-www-form-urlencoded)|text\/(?:plain|html|event-stream)|multipart\/form-data)(?=;|$)/;
const SHOWN_HEADERS = new Map<string, RegExp>([
  ["content-type", MEDIA_TYPE],
  ["content-length", /^\d{1,12}$/],
  ["content-encoding", ENCODING],
  ["connect-content-encoding", ENCODING],
  ["connect-protocol-version", /^\d$/],
  ["grpc-encoding", ENCODING],
  ["grpc-status", /^\d{1,2}$/],
  ["retry-after", /^\d{1,6}$/],
]);

const SHOWN_FLAGS = `-a -e -f -H -h -m -p -v -w -- --add-dir --api-key --approve-mcps --auth-token --continue
  --endpoint --force --header --help --image --list-models --mode --model --output-format --plan --print
  --resume --sandbox --stream-partial-output --trust --version --workspace --worktree --yolo`.split(/\s+/);

export function safeArguments(args: string[]): string[] {
  const { subcommand } = parseAgentArguments(args);
  return args.map((arg) => {
    if (arg === subcommand || SHOWN_FLAGS.includes(arg)) return arg;
    const flag = SHOWN_FLAGS.find((name) => arg.startsWith(`${name}=`));
    return flag ? `${flag}=${REDACTED}` : REDACTED;
  });
}

/** The name alone, from a host that may come with a user, a password or a port. */
export function safeHost(authority: string): string {
  const host = authority
    .slice(authority.lastIndexOf("@") + 1)
    .toLowerCase()
    .replace(/^\[(.*)\](?::\d+)?$|^([^:]*):\d+$/, "$1$2")
    .replace(/\.$/, "");
  return HOST.test(host) ? host : HIDDEN;
}

export function safeMethod(method: string): string {
  return METHOD.test(method) ? method : HIDDEN;
}

export function safePath(target: string): string {
  // A request through a proxy names the whole URL.
  const path = target.replace(/[?#].*/s, "").replace(/^[a-z]+:\/\/[^/]*/i, "") || "/";
  if (RPC.test(path)) return path;
  if (!path.startsWith("/")) return HIDDEN;
  return path
    .split("/", MAX_SEGMENTS + 1)
    .map((segment, at, all) =>
      PATH_WORD.test(segment) && !BEFORE_A_SECRET.test(all[at - 1] ?? "") ? segment : HIDDEN,
    )
    .join("/");
}

export function safeHeaders(headers: HeaderValues): HeaderValues {
  return Object.fromEntries(
    Object.entries(headers)
      .filter(([name]) => HEADER_NAME.test(name))
      .map(([name, value]) => [name, SHOWN_HEADERS.get(name)?.exec(value)?.[0] ?? REDACTED]),
  );
}

/** An error's message may quote a URL or a header, so only its code is kept. */
export function safeErrorCode(code: unknown): string {
  return typeof code === "string" && ERROR_CODE.test(code) ? code : "FAILED";
}
