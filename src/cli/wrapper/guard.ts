import { spawn } from "node:child_process";
import { constants, openSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";

/**
 * A shell beside the agent, for two things that Node cannot do. It makes real pipes: Node's are sockets,
 * on which Linux cannot open /dev/stderr, and reports a reader that left as "Connection reset".
 * And it ends the agent when we are killed outright, which it learns from its socket closing.
 */
const SCRIPT = `trap '' HUP INT QUIT TERM
pipes="\${TMPDIR:-/tmp}/cursor-auto-$$"
[ "$1" ] && mkfifo -m 600 "$pipes.1" "$pipes.2" || pipes=
echo "$pipes" >&3
read -r agent <&3 || exit
read -r ended <&3 && exit
for signal in TERM 0 0 KILL; do kill -$signal "$agent" && sleep 1 || exit; done`;

export interface Pipe {
  reader: Socket;
  /** The agent's end. Close it once the agent has it. */
  writer: number;
}

export interface Guard {
  /** For stdout and stderr, or none where Node's sockets have to do. */
  pipes: Pipe[];
  watch(pid: number | undefined): void;
  dismiss(): void;
}

/** On Windows a child dies with its parent, so it needs none. */
export function startGuard(withPipes: boolean): Promise<Guard | undefined> {
  if (process.platform === "win32") return Promise.resolve(undefined);
  const wanted = withPipes && process.platform === "linux";
  const shell = spawn("/bin/sh", ["-c", SCRIPT, "cursor-auto-guard", wanted ? "pipes" : ""], {
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}`, TMPDIR: process.env.TMPDIR },
    stdio: ["ignore", "ignore", "ignore", "pipe"],
  });
  const socket = shell.stdio[3] as Socket;
  return new Promise((resolve) => {
    const without = (): void => resolve(undefined);
    shell.on("error", without).on("exit", without);
    socket.on("error", without).once("data", (said) => {
      const path = String(said).slice(0, -1);
      shell.unref();
      resolve({
        pipes: path ? [openPipe(`${path}.1`), openPipe(`${path}.2`)] : [],
        watch: (pid) => socket.unref().write(`${pid}\n`),
        dismiss: () => socket.write("\n"),
      });
    });
  });
}

function openPipe(path: string): Pipe {
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  return { reader: new Socket({ fd: reader, readable: true, writable: false }), writer };
}
