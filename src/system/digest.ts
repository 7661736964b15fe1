/** SHA-256 of the parts, each followed by a NUL byte so that no two lists read alike. */
export function sha256(...parts: string[]): string {
  // Loaded here, since most routes never hash and the module costs milliseconds.
  const hash = process.getBuiltinModule("node:crypto").createHash("sha256");
  for (const part of parts) hash.update(part).update("\0");
  return hash.digest("hex");
}

/** A quick file name for a short text. Whoever reads the file checks for a collision. */
export function shortDigest(text: string): string {
  let hash = 0x811c9dc5;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}
