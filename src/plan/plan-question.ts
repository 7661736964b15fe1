import { sampleText } from "../classify/builtin/sample.ts";
import { ORDINARY_KIND } from "../classify/kinds.ts";
import { describeBuckets } from "../classify/label-question.ts";
import { EFFORTS } from "../models/labels.ts";
import { type Bucket, bucketReplacing } from "../models/ladder.ts";
import type { Question } from "../ollama/client.ts";
import type { Environment } from "../system/program.ts";
import { listProjectFiles } from "../system/project-files.ts";
import { oneLine } from "../system/terminal-text.ts";
import type { Vocabulary } from "./check-draft.ts";
import { NO_ROLE } from "./model-draft.ts";

/** With the instructions, the outline and the answer, this fits the context in any script. */
const OLLAMA_REQUEST_BYTES = 9000;
const MAX_OFFERED_TASKS = 12;

export function planQuestion(vocabulary: Vocabulary, outline: string, request: string): Question {
  const { buckets } = vocabulary;
  const roles = vocabulary.rolesOff ? [] : vocabulary.roles;
  const id = {
    type: "string",
    enum: Array.from({ length: MAX_OFFERED_TASKS }, (_, index) => `t${index + 1}`),
  };
  const strings = { type: "array", items: { type: "string" }, maxItems: 12 };
  const task = {
    id,
    description: { type: "string", minLength: 1, maxLength: 1500 },
    bucket: { type: "string", enum: buckets.map(({ name }) => name) },
    effort: { type: "string", enum: EFFORTS },
    role: { type: "string", enum: [...roles.map(({ name }) => name), NO_ROLE] },
    depends_on: { ...strings, items: id },
    reads: strings,
    writes: strings,
  };
  return {
    system: [
      "Split a request into tasks for coding agents that work in parallel. Do not carry it out.",
      "Use as few tasks as will do: one for a simple request, seldom more than six.",
      "id: t1, t2 and so on.",
      "description: a complete instruction that makes sense by itself.",
      "bucket: the least demanding of these that is enough:",
      describeBuckets(buckets),
      ...usualBuckets(buckets),
      'effort: "normal" for nearly every task. Anything more costs ten times as much.',
      `role: one of these, or ${NO_ROLE}:`,
      ...roles.map(({ name, description }) => `- ${name}: ${description}`),
      "depends_on: the ids of earlier tasks whose results it needs, and no others.",
      "reads, writes: the paths that it will read and change.",
      `Answer with JSON alone: {"summary":"one line","tasks":[{${Object.keys(task).map((key) => `"${key}":…`)}}]}`,
    ].join("\n"),
    prompt: `Files of the project:\n${outline || "(none)"}\n\nRequest:\n${request}`,
    format: objectOf({
      summary: { type: "string", maxLength: 200 },
      tasks: { type: "array", items: objectOf(task), minItems: 1, maxItems: MAX_OFFERED_TASKS },
    }),
    maxTokens: 2500,
  };
}

/** Without this, a small model picks buckets almost at random. */
function usualBuckets(buckets: Bucket[]): string[] {
  const usual = { "Code and tests are": ORDINARY_KIND, "Docs are": "light_write" };
  return Object.entries(usual).flatMap(([work, kind]) => {
    const bucket = bucketReplacing(buckets, kind);
    return bucket ? `${work} ${bucket.name}.` : [];
  });
}

/** Agents are given the whole request in any case. */
export function clipForOllama(request: string): string {
  const head = request.slice(0, OLLAMA_REQUEST_BYTES);
  return sampleText(request, Math.floor((OLLAMA_REQUEST_BYTES * head.length) / Buffer.byteLength(head)));
}

function objectOf(properties: object): object {
  return { type: "object", properties, required: Object.keys(properties) };
}

const MAX_OUTLINE_BYTES = 2500;
const NAMES_PER_FOLDER = 12;

/** A line for each folder, nearest the top first, for as long as there is room. It holds no file's content. */
export async function outlineProject(cwd: string, env: Environment): Promise<string> {
  const folders = new Map<string, string[]>();
  for (const path of (await listProjectFiles(cwd, env)).sort()) {
    const cut = path.lastIndexOf("/") + 1;
    const names = folders.get(path.slice(0, cut)) ?? [];
    names.push(path.slice(cut));
    folders.set(path.slice(0, cut), names);
  }
  const depth = (folder: string): number => folder.split("/").length + (folder.startsWith(".") ? 2 : 0);
  const lines: string[] = [];
  let room = MAX_OUTLINE_BYTES;
  for (const [folder, names] of [...folders].sort(([a], [b]) => depth(a) - depth(b))) {
    const more = names.length > NAMES_PER_FOLDER ? " …" : "";
    const line = oneLine(`${folder || "./"}: ${names.slice(0, NAMES_PER_FOLDER).join(" ")}${more}`, 300);
    room -= Buffer.byteLength(line) + 1;
    if (room < 0) return [...lines, "… and more folders"].join("\n");
    lines.push(line);
  }
  return lines.join("\n");
}
