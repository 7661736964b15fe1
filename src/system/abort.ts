/** Calls `stop` when the signal aborts, or at once if it already has. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal, stop: () => void): () => void {
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  return () => signal.removeEventListener("abort", stop);
}

/** Stops waiting for work that cannot itself be stopped. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    void work.then(resolve, reject).finally(onAbort(signal, () => reject(signal.reason)));
  });
}
