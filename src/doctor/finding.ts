import { describeProblem, errorMessage, isInputError } from "../system/problem.ts";

export interface Finding {
  name: string;
  /** Only `failed` stops the product from working. */
  status: "ok" | "note" | "failed";
  detail: string;
  remedy: string | null;
}

export function ok(name: string, detail: string): Finding {
  return { name, status: "ok", detail, remedy: null };
}

export function note(name: string, detail: string, remedy: string): Finding {
  return { name, status: "note", detail, remedy };
}

export function failed(name: string, detail: string, remedy: string): Finding {
  return { name, status: "failed", detail, remedy };
}

export function explainError(error: unknown, usualRemedy: string): [detail: string, remedy: string] {
  const [problem] = isInputError(error) ? error.problems : [];
  if (!problem) return [errorMessage(error), usualRemedy];
  const { remedy = usualRemedy, ...rest } = problem;
  return [describeProblem(rest), remedy];
}
