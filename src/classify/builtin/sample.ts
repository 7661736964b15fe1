const GAP = "\n…\n";

/**
 * The head and tail of a long text, in at most `maxChars` UTF-16 units. People put their request
 * before or after what they paste, seldom in the middle.
 */
export function sampleText(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  if (maxChars <= GAP.length) return head(text, Math.max(0, maxChars));
  const room = maxChars - GAP.length;
  return head(text, Math.ceil(room / 2)) + GAP + tail(text, Math.floor(room / 2));
}

function head(text: string, length: number): string {
  return text.slice(0, splitsPair(text, length) ? length - 1 : length);
}

function tail(text: string, length: number): string {
  const start = text.length - length;
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

function splitsPair(text: string, index: number): boolean {
  return (text.codePointAt(index - 1) ?? 0) > 0xffff;
}
