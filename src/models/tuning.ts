/** The numbers of the routing policy. docs/performance.md says what they achieve. */
export const TUNING = {
  /** A prompt is taken for easy, or for hard, from these chances on. Any other is ordinary. */
  easy: 0.48,
  hard: 0.27,
  /** A request to change something hides more than a question does, so it must be likelier to be easy. */
  easyByKind: { simple_code_edit: 0.72, light_write: 0.72 } as Record<string, number>,
  /** Below this chance of being hard, no model's word sends a prompt to the frontier. */
  notHard: 0.15,
  /** Below this one, new work brings a chat down from the frontier. */
  stillHard: 0.15,
  /** The share of a prompt's letters that must be in known words, for it to be anything but ordinary. */
  familiar: 0.6,
  /** A later turn is a complaint, or an approval, from these chances on. */
  complaint: 0.28,
  approval: 0.5,
  /** A prompt that reads as an easy request must be likelier to be a complaint. */
  easyComplaint: 0.6,
  /** One complaint multiplies the odds of another by this. */
  complaintAgain: 2,
  /** This many complaints in a row earn a frontier model. */
  complaintsToFrontier: 2,
  /** Points of score that make a step up. */
  step: 2,
  /** From this share of a spend limit on, or this far ahead of the share of the month that has passed, routes are thrifty. */
  nearLimit: 0.8,
  aheadOfPace: 0.2,
  /** What a thrifty task on a third-party model may cost. */
  thriftyUsd: 1,
} as const;
