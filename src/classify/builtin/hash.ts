/** 32-bit FNV-1a over UTF-16 units, signed so that V8 keeps it as a small integer. */
export function hash(text: string): number {
  let state = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  return state;
}
