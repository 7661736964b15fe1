export interface Timer {
  /** Counts from zero again, even after it has fired. */
  restart(): void;
  stop(): void;
}

const MAX_TICK_MS = 100;

/**
 * Like `setTimeout`, but time spent suspended (Ctrl-Z, SIGSTOP, a sleeping laptop) does not count.
 * Not every pause sends a signal, so it counts in short ticks, and a late one counts as two at most.
 */
export function startTimer(seconds: number, onExpiry: () => void): Timer {
  const limitMs = seconds * 1000;
  const tickMs = Math.min(MAX_TICK_MS, limitMs / 10);
  let countedMs = 0;
  let lastTick = performance.now();
  const ticker = setInterval(() => {
    if (countedMs > limitMs) return;
    const now = performance.now();
    countedMs += Math.min(now - lastTick, 2 * tickMs);
    lastTick = now;
    if (countedMs > limitMs) onExpiry();
  }, tickMs);
  return {
    restart() {
      countedMs = 0;
      lastTick = performance.now();
    },
    stop: () => clearInterval(ticker),
  };
}
