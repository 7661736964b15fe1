import type { Environment } from "../system/program.ts";

/** The commits of an isolated run: the user's state, and that with all finished work. */
export interface Heads {
  base: string;
  head: string;
  /** Where the user was when the run began. */
  branch?: string;
}

/** A result that has not reached the user's files, and the command that brings it there. */
export interface Kept {
  ref: string;
  command: string;
}

/** Why a result stays under its ref. */
export interface Held {
  /** `--accept` overrides the first. The second needs the user to merge by hand. */
  code?: "needs-accept" | "user-conflict";
  message: string;
}

/** What an agent's tool calls say that it did. */
export interface Reported {
  wrote: string[];
  commands: string[];
}

export interface Changes {
  /** Relative to the workspace's `cwd`. */
  files: string[];
  /** Why the work cannot be delivered, if it cannot. */
  obstacle?: string;
  /** The ref that holds the work, where there is one. */
  ref?: string;
  remarks?: string[];
}

/** Where one attempt does its work. */
export interface Workspace {
  cwd: string;
  /** Replace those of the user's variables that point into their own checkout. */
  variables: Environment;
  /** The commit that it was made from, if that may be pushed. */
  publishable?: string;
  /** What the attempt changed, now safely stored. After a check, that includes its fixes, but not its new files. */
  changes(reported: Reported): Promise<Changes>;
  /** The task's changes to these files so far, as a patch. Call it after `changes`. */
  diff(files: string[]): Promise<string>;
  /** Adds the changes to the run's result, or gives the files that conflict. `record` is called before any other merge can begin. */
  merge(record: (heads?: Heads) => void): Promise<string[] | undefined>;
  close(): Promise<void>;
}

export interface WorkspaceRequest {
  /** Unique in the run, and fit for a path and a ref. */
  name: string;
  /** Absent when only a check will run, so that there is no work to save. */
  task?: TaskScope;
  /** Runs a set-up command, and throws if it fails. */
  setUp(command: string, cwd: string, variables: Environment): Promise<void>;
}

/** What a task has said about files. Their paths are relative to the workspace's `cwd`. */
export interface TaskScope {
  /** The paths and globs that it declares. */
  writes: string[];
  matchesWrites(file: string): boolean;
  /** Whether it means to write this file, knowing that git ignores `root`. Build output is not meant. */
  declares(file: string, root: string): boolean;
  forbids(file: string): boolean;
  /** In a shared folder, whether a change can be put down to this task. */
  mayHaveWritten(file: string): boolean;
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
  /** Brings the result to the user's files, or says why it has to stay where it is. */
  deliver(terms: DeliveryTerms): Promise<Held | undefined>;
  /** Where undelivered work is, and how to get it. */
  keptResult(): Promise<Kept | undefined>;
  /** Frees the disk space that only a running run needs. */
  close(): Promise<void>;
}
