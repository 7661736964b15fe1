import { connect } from "node:net";

/** A model on a server, and how long to wait for it. */
export interface Endpoint {
  url: string;
  model: string;
  timeoutSec: number;
  keepAlive: string | number;
}

/** A bare connection, so that finding no server loads no HTTP client. */
export function isListening(address: string, timeoutMs: number): Promise<boolean> {
  const url = new URL(address);
  const port = Number(url.port) || (url.protocol === "https:" ? 443 : 80);
  const host = url.hostname.startsWith("[") ? url.hostname.slice(1, -1) : url.hostname;
  return new Promise((resolve) => {
    // Loopback answers at once, and a first timer is not free.
    const socket = connect({ port, host, timeout: host === "127.0.0.1" ? undefined : timeoutMs });
    const settle = (listening: boolean) => (): void => {
      socket.destroy();
      resolve(listening);
    };
    socket.on("connect", settle(true)).on("error", settle(false)).on("timeout", settle(false));
  });
}

/** The address as it may be shown. */
export function withoutCredentials(address: string): string {
  const url = new URL(address);
  return url.origin + url.pathname.replace(/\/$/, "");
}
