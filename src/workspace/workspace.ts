import type { Failure, Heads, Kept } from "../schedule/events.ts";

export interface Changes {
  /** Relative to the workspace's `cwd`. */
  files: string[];
  /** Why the work cannot be brought home, if it cannot. */
  obstacle?: string;
  /** The ref that holds the work, where there is one. */
  ref?: string;
  remark?: string;
}

/** Where one attempt does its work. */
export interface Workspace {
  cwd: string;
  /** The commit that it was made from, if that may be pushed. */
  publishable?: string;
  /** What the attempt changed, now safely stored. `reported` are the files that the agent owned up to.
   * Asked again after a check, it takes in what the check mended, but not the files that it left lying about. */
  changes(reported: string[]): Promise<Changes>;
  /** Adds the changes to the run's result. `record` is called before any other merge can begin. */
  merge(record: (heads?: Heads) => void): Promise<Failure | undefined>;
  /** Removes what is stored elsewhere by now. */
  close(): Promise<void>;
}

export interface WorkspaceRequest {
  /** Unique in the run, and fit for a path and a ref. */
  name: string;
  /** Whether the task means to write this file, knowing that git ignores `root`. Build output is not meant. */
  declares(file: string, root: string): boolean;
  forbids(file: string): boolean;
  /** In a shared folder, whether a change can be put down to this task. */
  mayHaveWritten(file: string): boolean;
  /** Runs a set-up command, and throws if it fails. */
  setUp(command: string, cwd: string, variables: Record<string, string>): Promise<void>;
}

export interface DeliveryTerms {
  declared(file: string): boolean;
  /** The user has seen why the result was held back, and wants it all the same. */
  accepted: boolean;
}

export interface Workspaces {
  /** Whether tasks are out of each other's way, and the user's. */
  isolated: boolean;
  open(request: WorkspaceRequest): Promise<Workspace>;
  /** Brings the result to the user's files. Gives the reason if it has to stay where it is. */
  deliver(terms: DeliveryTerms): Promise<string | undefined>;
  /** Where undelivered work is, and how to get it. */
  keptResult(): Promise<Kept | undefined>;
}
