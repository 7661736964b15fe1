type Method = (this: unknown, ...args: unknown[]) => unknown;

/** No fault of the log's may reach the program that it watches. */
export function harmlessly(work: () => void): void {
  try {
    work();
  } catch {
    // There is nowhere safe to say it: stderr belongs to the agent.
  }
}

/**
 * Shows each call of a method to `see`, then lets it go ahead as it was. A listener would not do:
 * one for `data` starts a stream flowing, and one for `error` swallows a crash.
 */
export function tap<T extends object>(
  target: T,
  name: string,
  see: (args: unknown[], self: T) => void,
): void {
  if (typeof Reflect.get(target, name) !== "function") return;
  const own: Method | undefined = Object.getOwnPropertyDescriptor(target, name)?.value;
  const value: Method = function (...args) {
    harmlessly(() => see(args, this as T));
    // Looked up each time, so that whoever patches the parent later is still called.
    return Reflect.apply(own ?? Object.getPrototypeOf(target)[name], this, args);
  };
  Object.defineProperty(target, name, { value, writable: true, configurable: true });
}
