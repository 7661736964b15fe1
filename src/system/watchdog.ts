import { type ChildProcess, spawn } from "node:child_process";

/** Its stdin closes when we die. A line before that means that the child has ended by itself. */
const WATCHDOG = `trap '' HUP INT QUIT TERM
read -r ended || for signal in TERM 0 0 KILL; do kill -$signal "$1" && sleep 1 || exit; done`;

/** Ends a child, or its whole process group, should we be killed outright. On Windows a child dies with its parent anyway. */
export function endWithUs(child: ChildProcess, target: "process" | "group" = "process"): void {
  if (process.platform === "win32" || !child.pid || (child.exitCode ?? child.signalCode) !== null) return;
  const id = target === "group" ? -child.pid : child.pid;
  const watchdog = spawn("/bin/sh", ["-c", WATCHDOG, "cursor-auto-watchdog", `${id}`], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ["pipe", "ignore", "ignore"],
    // A client may kill our whole group.
    detached: target === "group",
  });
  watchdog.on("error", () => {}).unref();
  child.on("exit", () => watchdog.stdin.on("error", () => {}).end("\n"));
}
