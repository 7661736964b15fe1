/** Something wrong in a file, a flag or a variable that the user can put right. */
export interface Problem {
  /** A path, or the name of a flag or variable. */
  source: string;
  line?: number;
  message: string;
  /** What to do about it, where the message does not say. */
  remedy?: string;
}

export type Warn = (message: string) => void;

export function describeProblem(problem: Problem): string {
  return `${problem.source}${problem.line === undefined ? "" : `:${problem.line}`}: ${withRemedy(problem)}`;
}

export function withRemedy({ message, remedy }: Pick<Problem, "message" | "remedy">): string {
  return remedy ? `${message}; ${remedy}` : message;
}

/** Bad usage or input. Commands print its message alone and exit with 2. */
export class InputError extends Error {
  override name = "InputError";
  readonly problems: Problem[];

  constructor(cause: string | Problem | Problem[]) {
    super(typeof cause === "string" ? cause : [cause].flat().map(describeProblem).join("\n"));
    this.problems = typeof cause === "string" ? [] : [cause].flat();
  }
}

/** By name, since the wrapper's bundle and the chunks that it loads each have their own class. */
export function isInputError(error: unknown): error is InputError {
  return error instanceof Error && error.name === "InputError";
}

export function errorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function errorMessage(error: unknown): string {
  return (error instanceof Error && (error.message || errorCode(error))) || String(error);
}

/** Runs a reader. If it refuses its input, the problems are collected and there is no result. */
export function collecting<T>(problems: Problem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!isInputError(error)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

/** One line for each file, however much is wrong in it. */
export function warnOfProblems(problems: Problem[], warn: Warn): void {
  for (const source of new Set(problems.map((problem) => problem.source))) {
    const [first, ...rest] = problems.filter((problem) => problem.source === source) as [Problem];
    const more = rest.length > 0 ? ` (and ${rest.length} more: run \`cursor-auto validate\`)` : "";
    warn(describeProblem(first) + more);
  }
}
