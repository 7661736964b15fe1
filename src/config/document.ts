import { stripComments } from "jsonc-parser";
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  visit,
} from "yaml";
import type * as z from "zod";
import { parseObject } from "../system/json.ts";
import { errorMessage, InputError, type Problem } from "../system/problem.ts";
import { suggest } from "../system/suggest.ts";

export type Path = readonly PropertyKey[];

export interface SourceFile {
  file: string;
  text: string;
}

/** The YAML parser takes about a hundred times the size of its input in memory. */
const MAX_YAML_CHARS = 1024 * 1024;
const MAX_DEPTH = 32;
const MAX_VALUES = 500_000;

/** A YAML or JSON file whose faults are reported by line. One that cannot be parsed is an InputError. */
export class SourceDocument {
  readonly data: unknown;
  /** Faults that leave the rest of the file usable. */
  readonly problems: (Problem & { unknownKey?: string })[] = [];
  readonly #source: SourceFile;
  readonly #lines = new LineCounter();
  #yaml: Document | undefined;

  constructor(source: SourceFile) {
    // JSON is YAML too, but its own parser is far quicker, and lines matter only after a fault.
    const text = source.file.endsWith(".json") ? stripComments(source.text, " ") : source.text;
    const json = parseObject(text);
    this.#source = json ? { ...source, text } : source;
    this.data = json ?? this.#parseYaml();
    this.#checkSize();
  }

  problemAt(path: Path, message: string): Problem {
    return { source: this.#source.file, line: this.lineOf(path), message };
  }

  report(path: Path, message: string): void {
    this.problems.push(this.problemAt(path, message));
  }

  /** The value at `path`, or an InputError. An unknown key is only reported. */
  require<T>(schema: z.ZodType<T>, path: Path = []): T {
    const { value, faults } = this.#check(schema, path);
    if (faults.length > 0) throw new InputError([...faults, ...this.problems]);
    return value as T;
  }

  /** The value at `path`. A faulty one is reported and left out. */
  attempt<T>(schema: z.ZodType<T>, path: Path): T | undefined {
    const { value, faults } = this.#check(schema, path);
    this.problems.push(...faults);
    return value;
  }

  #check<T>(schema: z.ZodType<T>, base: Path): { value?: T; faults: Problem[] } {
    const input = structuredClone(valueAt(this.data, base) ?? {});
    // A finished issue keeps its list of unknown keys, but not the schema that has the known ones.
    const knownKeys = new Map<string[], string[]>();
    const first = schema.safeParse(input, {
      error(issue) {
        if (issue.code === "unrecognized_keys")
          knownKeys.set(issue.keys, Object.keys((issue.inst as z.ZodObject).shape));
        return explainIssue(issue);
      },
    });
    if (first.success) return { value: first.data, faults: [] };
    const faults: Problem[] = [];
    for (const issue of first.error.issues) {
      const path = [...base, ...issue.path];
      if (issue.code !== "unrecognized_keys") {
        faults.push(this.problemAt(path, `${nameOf(path)} ${issue.message}`));
        continue;
      }
      for (const key of issue.keys) {
        const message = `unknown key "${key}"; ${suggest(key, knownKeys.get(issue.keys) ?? [])}`;
        this.problems.push({ ...this.problemAt([...path, key], message), unknownKey: key });
        Reflect.deleteProperty(valueAt(input, issue.path) as object, key);
      }
    }
    return faults.length > 0 ? { faults } : { value: schema.parse(input), faults };
  }

  #document(): Document {
    this.#yaml ??= parseDocument(this.#source.text.replace(/\r(?!\n)/g, "\n"), {
      lineCounter: this.#lines,
      merge: true,
      logLevel: "error",
      prettyErrors: false,
    });
    return this.#yaml;
  }

  #parseYaml(): unknown {
    const { file, text } = this.#source;
    if (text.length > MAX_YAML_CHARS) {
      throw new InputError({
        source: file,
        message: "is over the limit of 1 MiB for YAML; shorten it, or write it as valid JSON",
      });
    }
    // The parser recurses once for each level, so deep nesting is refused before it starts.
    if (nestsTooDeeply(text)) throw this.#tooBig();
    const [error] = this.#document().errors;
    if (error) {
      const { line } = this.#lines.linePos(error.pos[0]);
      const row = text.split("\n")[line - 1] ?? "";
      const pasted = PASTED.find(([pattern]) => pattern.test(row))?.[1];
      const message = `${error.message}; ${pasted ?? REMEDIES[error.code] ?? USUAL_REMEDY}`;
      throw new InputError({ source: file, line, message });
    }
    try {
      return this.#document().toJS({ maxAliasCount: 10_000 });
    } catch (cause) {
      throw new InputError({
        source: file,
        line: this.#lines.linePos(unresolvedAliasAt(this.#document())).line,
        message: `${errorMessage(cause)}; write the value out, in quotes if it starts with *`,
      });
    }
  }

  /** Aliases share their value, so only a walk shows how big a document really is. */
  #checkSize(): void {
    let values = 0;
    const walk = (value: unknown, depth: number): void => {
      if (++values > MAX_VALUES || depth > MAX_DEPTH) throw this.#tooBig();
      if (typeof value === "object" && value)
        for (const child of Object.values(value)) walk(child, depth + 1);
    };
    walk(this.data, 0);
  }

  #tooBig(): InputError {
    const message = `is over the limit of ${MAX_DEPTH} levels or ${MAX_VALUES} values, aliases included; flatten it`;
    return new InputError({ source: this.#source.file, line: 1, message });
  }

  /** The line of the deepest part of the path that exists. */
  lineOf(path: Path): number | undefined {
    if (this.#source.text.length > MAX_YAML_CHARS) return undefined;
    const document = this.#document();
    let node: unknown = document.contents;
    let offset = isNode(node) ? node.range?.[0] : 0;
    for (const step of path) {
      if (isAlias(node)) node = node.resolve(document);
      const pair = isMap(node)
        ? node.items.find(({ key }) => isScalar(key) && String(key.value) === step)
        : undefined;
      node = isSeq(node) ? node.items[Number(step)] : pair?.value;
      const start = pair ? pair.key : node;
      if (!isNode(start)) break;
      offset = start.range?.[0];
    }
    return this.#lines.linePos(offset ?? 0).line;
  }
}

const USUAL_REMEDY = "check the indentation, brackets and quotes";
const REMEDIES: Record<string, string> = {
  BAD_DQ_ESCAPE: "put text with backslashes in single quotes",
  BLOCK_AS_IMPLICIT_KEY: 'put text that holds ": " in quotes',
  DUPLICATE_KEY: "remove one of the two",
  TAB_AS_INDENT: "indent with spaces",
};

/** What comes along with text from a chat or a web page. */
const PASTED: [RegExp, string][] = [
  [/^```/, "remove the lines of ```"],
  [/\u00a0/, "replace the no-break space with a plain one"],
];

const TYPE_NAMES: Record<string, string> = {
  array: "a list",
  boolean: "true or false",
  number: "a number",
  object: "a set of `key: value` lines",
  record: "a set of `key: value` lines",
  string: "text",
};

function explainIssue(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.input === undefined || issue.input === null) return "is missing; add it";
  if (issue.code === "invalid_type") return `must be ${TYPE_NAMES[issue.expected] ?? issue.expected}`;
  if (issue.code === "invalid_value") {
    return `cannot be ${JSON.stringify(issue.input)}; ${suggest(String(issue.input), issue.values.map(String))}`;
  }
  if (issue.code === "too_small" && issue.origin !== "number") return "is empty; fill it in";
  return undefined;
}

/** The offset of the first alias that has no anchor before it, or 0. */
function unresolvedAliasAt(document: Document): number {
  const anchors = new Set<string | undefined>();
  let offset: number | undefined;
  visit(document, {
    Node(_, node) {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source)) offset ??= node.range?.[0];
    },
  });
  return offset ?? 0;
}

function nestsTooDeeply(text: string): boolean {
  return new RegExp(
    `(?:[[{]\\s*(?:\\w+:\\s*)?){${MAX_DEPTH * 4}}|^ {${MAX_DEPTH * 20}}|^ *(?:[-?] +){${MAX_DEPTH * 4}}`,
    "m",
  ).test(text);
}

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce(
    (value: unknown, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step],
    data,
  );
}

function nameOf(path: Path): string {
  const key = path.findLast((step) => typeof step === "string");
  if (key === undefined) return "the file";
  return typeof path.at(-1) === "number" ? `an entry of "${key}"` : `"${key}"`;
}
