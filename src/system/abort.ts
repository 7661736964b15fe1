/** Calls `stop` when the signal aborts, or at once if it already has. Returns the way to stop listening. */
export function onAbort(signal: AbortSignal, stop: () => void): () => void {
  signal.addEventListener("abort", stop);
  if (signal.aborted) stop();
  return () => signal.removeEventListener("abort", stop);
}
