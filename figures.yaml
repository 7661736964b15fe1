# Published figures, by model family. Edit a copy: `cursor-auto init` makes one.
#
# pool        `cursor` and `other` run out of usage separately.
# price       USD per million tokens. Without cache_write, those tokens cost the input rate.
#             long_context multiplies the input and cache rates, and the output rate, above that many input tokens.
# fast_price  The same for `-fast` ids. Their cost is unknown without it.
# scores      Per effort (`default` for an id without one): per cent solved, then USD and tokens per task.
#             Where a rate has changed since the benchmark, its USD is scaled to match.
# text_only   Kept away from prompts with pictures. Set where we could not confirm picture input.
# context     Tokens of input for a plain id; 200,000 without it. From third-party reports: a `1M` in a listed name is not it.
version: 1
sources:
  - { figures: prices and pools, date: 2026-10 to 2026-12, url: cursor.com/docs/models-and-pricing }
  - { figures: scores (CursorBench 4.0), date: 2026-11-10, url: cursor.com/cursorbench }
families:
  composer-2.5:
    vendor: cursor
    pool: cursor
    price: { input: 0.5, cache_read: 0.2, output: 2.5 }
    fast_price: { input: 3, cache_read: 0.5, output: 15 }
    scores:
      default: { score: 27.7, usd: 0.68, tokens: 17347 }
  grok-4.7:
    vendor: xai
    pool: cursor
    context: 256000
    price: { input: 2, cache_read: 0.5, output: 6, long_context: { above: 256000, input: 2, output: 2 } }
    fast_price: { input: 4, cache_read: 1, output: 12 }
    scores:
      low: { score: 33.1, usd: 1.58, tokens: 15677 }
      medium: { score: 41.6, usd: 3.49, tokens: 36683 }
      high: { score: 43.9, usd: 4.69, tokens: 56382 }
      xhigh: { score: 46.3, usd: 6.01, tokens: 70141 }
  cursor-grok-4.6:
    vendor: xai
    pool: cursor
    price: { input: 2, cache_read: 0.5, output: 6 }
    fast_price: { input: 4, cache_read: 1, output: 12 }
    scores:
      low: { score: 33.4, usd: 2.25, tokens: 16307 }
      medium: { score: 36.1, usd: 3.48, tokens: 24893 }
      high: { score: 40.4, usd: 5.20, tokens: 41387 }
      xhigh: { score: 41.4, usd: 6.10, tokens: 49814 }
  cursor-grok-4.5:
    vendor: xai
    pool: cursor
    price: { input: 2, cache_read: 0.5, output: 6 }
    fast_price: { input: 4, cache_read: 1, output: 18 }
  claude-fable-5-2:
    vendor: anthropic
    pool: other
    # Rate of 2026-11, cursor.com/docs/models/claude-fable-5-2.
    price: { input: 8, cache_write: 10, cache_read: 0.2, output: 40 }
    scores:
      low: { score: 53.2, usd: 3.94, tokens: 36616 }
      medium: { score: 54.8, usd: 4.66, tokens: 44103 }
      high: { score: 56.9, usd: 9.70, tokens: 99259 }
      xhigh: { score: 56.3, usd: 15.48, tokens: 161251 }
      max: { score: 60.0, usd: 32.79, tokens: 352794 }
  claude-fable-5-1:
    vendor: anthropic
    pool: other
    price: { input: 10, cache_write: 12.5, cache_read: 0.25, output: 50 }
    scores:
      low: { score: 45.1, usd: 5.44, tokens: 34795 }
      medium: { score: 46.8, usd: 7.05, tokens: 45411 }
      high: { score: 49.2, usd: 9.08, tokens: 58438 }
      xhigh: { score: 51.6, usd: 13.01, tokens: 87294 }
      max: { score: 51.8, usd: 17.28, tokens: 117236 }
  claude-fable-5:
    vendor: anthropic
    pool: other
    price: { input: 10, cache_write: 12.5, cache_read: 1, output: 50 }
  claude-opus-5-5:
    vendor: anthropic
    pool: other
    context: 300000
    price: { input: 4, cache_write: 5, cache_read: 0.2, output: 20 }
    # The fast cache rates are not published; these are twice the plain ones.
    fast_price: { input: 8, cache_write: 10, cache_read: 0.4, output: 40 }
    scores:
      low: { score: 43.7, usd: 1.17, tokens: 15811 }
      medium: { score: 52.5, usd: 2.91, tokens: 37954 }
      high: { score: 56.0, usd: 3.97, tokens: 53078 }
      xhigh: { score: 56.0, usd: 6.98, tokens: 101083 }
      max: { score: 57.8, usd: 13.43, tokens: 218363 }
  claude-opus-5:
    vendor: anthropic
    pool: other
    # The fast rate is unconfirmed.
    price: { input: 5, cache_write: 6.25, cache_read: 0.5, output: 25 }
    fast_price: { input: 10, cache_write: 12.5, cache_read: 1, output: 50 }
    scores:
      low: { score: 40.7, usd: 4.87, tokens: 31995 }
      medium: { score: 43.3, usd: 6.94, tokens: 45272 }
      high: { score: 44.7, usd: 9.00, tokens: 61405 }
      xhigh: { score: 46.1, usd: 11.43, tokens: 80094 }
      max: { score: 46.6, usd: 11.95, tokens: 85384 }
  claude-opus-4-8:
    vendor: anthropic
    pool: other
    # The fast rate is derived from that of Opus 4.7.
    price: { input: 5, cache_write: 6.25, cache_read: 0.5, output: 25 }
    fast_price: { input: 10, cache_write: 12.5, cache_read: 1, output: 50 }
  claude-opus-4-7:
    vendor: anthropic
    pool: other
    price: { input: 5, cache_write: 6.25, cache_read: 0.5, output: 25 }
    fast_price: { input: 30, cache_write: 37.5, cache_read: 3, output: 150 }
  claude-4.6-opus:
    vendor: anthropic
    pool: other
    price: { input: 5, cache_write: 6.25, cache_read: 0.5, output: 25 }
  claude-4.5-opus:
    vendor: anthropic
    pool: other
    price: { input: 5, cache_write: 6.25, cache_read: 0.5, output: 25 }
  claude-sonnet-5-5:
    vendor: anthropic
    pool: other
    context: 300000
    price: { input: 2, cache_write: 2.5, cache_read: 0.1, output: 10 }
    scores:
      low: { score: 35.8, usd: 0.37, tokens: 11668 }
      medium: { score: 39.2, usd: 0.52, tokens: 16036 }
      high: { score: 47.8, usd: 1.20, tokens: 37391 }
      xhigh: { score: 53.1, usd: 2.81, tokens: 100158 }
      max: { score: 55.5, usd: 7.05, tokens: 271920 }
  claude-sonnet-5:
    vendor: anthropic
    pool: other
    price: { input: 2, cache_write: 2.5, cache_read: 0.2, output: 10 }
    scores:
      low: { score: 24.1, usd: 1.39, tokens: 23772 }
      medium: { score: 28.0, usd: 2.31, tokens: 39114 }
      high: { score: 30.8, usd: 3.48, tokens: 61146 }
      xhigh: { score: 32.0, usd: 4.55, tokens: 83373 }
      max: { score: 34.1, usd: 7.17, tokens: 149257 }
  claude-4.6-sonnet:
    vendor: anthropic
    pool: other
    price: { input: 3, cache_write: 3.75, cache_read: 0.3, output: 15 }
  claude-4.5-sonnet:
    vendor: anthropic
    pool: other
    price: { input: 3, cache_write: 3.75, cache_read: 0.3, output: 15 }
  claude-4-sonnet:
    vendor: anthropic
    pool: other
    price: { input: 3, cache_write: 3.75, cache_read: 0.3, output: 15 }
  claude-haiku-5-5:
    vendor: anthropic
    pool: other
    context: 300000
    price:
      {
        input: 0.1,
        cache_write: 0.125,
        cache_read: 0.01,
        output: 0.5,
        long_context: { above: 100000, input: 5, output: 5 },
      }
    scores:
      low: { score: 30.9, usd: 0.08, tokens: 23382 }
      medium: { score: 36.9, usd: 0.17, tokens: 42659 }
      high: { score: 42.3, usd: 0.32, tokens: 77057 }
      xhigh: { score: 44.3, usd: 0.56, tokens: 143813 }
      max: { score: 48.4, usd: 1.12, tokens: 325934 }
  gemini-4-carbon:
    vendor: google
    pool: other
    # Rate from 2026-12-01, cursor.com/docs/models/gemini-4-carbon.
    price: { input: 4, cache_read: 0.2, output: 20 }
    scores:
      low: { score: 58.6, usd: 23.78, tokens: 42663 }
      medium: { score: 60.1, usd: 16.98, tokens: 37067 }
      high: { score: 60.4, usd: 18.44, tokens: 39960 }
  gemini-4-argon:
    vendor: google
    pool: other
    # Google's own rate from 2026-12-01, unconfirmed at Cursor. A spend limit should err high.
    price: { input: 4, cache_read: 0.2, output: 20 }
    scores:
      low: { score: 50.6, usd: 8.18, tokens: 94200 }
      medium: { score: 52.8, usd: 8.78, tokens: 103600 }
      high: { score: 52.9, usd: 9.14, tokens: 109500 }
  gemini-4-neon:
    vendor: google
    pool: other
    # Unconfirmed: a third-party report of 2026-11.
    price: { input: 3, cache_read: 0.15, output: 15 }
  gemini-4-hydrogen:
    vendor: google
    pool: other
    # Unconfirmed: a third-party report of 2026-11.
    price: { input: 1.5, cache_read: 0.075, output: 7.5 }
  gemini-3.8-flash:
    vendor: google
    pool: other
    # Google's own rate from 2027-01-01, unconfirmed at Cursor.
    price: { input: 1.5, cache_read: 0.15, output: 7.5 }
    scores:
      medium: { score: 37.3, usd: 8.12, tokens: 128364 }
      high: { score: 39.6, usd: 9.40, tokens: 162565 }
  gemini-3.7-flash:
    vendor: google
    pool: other
    # Google's own rate from 2027-01-01, unconfirmed at Cursor.
    price: { input: 1.5, cache_read: 0.15, output: 7.5 }
  gemini-3.6-flash:
    vendor: google
    pool: other
    price: { input: 1.5, cache_read: 0.15, output: 7.5 }
  gemini-3.5-flash:
    vendor: google
    pool: other
    price: { input: 1.5, cache_read: 0.15, output: 9 }
  gemini-3.1-pro:
    vendor: google
    pool: other
    price: { input: 2, cache_read: 0.2, output: 12 }
  gemini-3-flash:
    vendor: google
    pool: other
    price: { input: 0.5, cache_read: 0.05, output: 3 }
  gpt-5.6-sol:
    vendor: openai
    pool: other
    # A promotion, promised until at least 2026-11-21. No later rate is published.
    price:
      {
        input: 4,
        cache_write: 5,
        cache_read: 0.4,
        output: 20,
        long_context: { above: 272000, input: 2, output: 1.5 },
      }
    fast_price: { input: 8, cache_write: 10, cache_read: 0.8, output: 40 }
    scores:
      low: { score: 24.6, usd: 0.87, tokens: 4885 }
      medium: { score: 31.1, usd: 1.77, tokens: 10111 }
      high: { score: 35.7, usd: 2.85, tokens: 16174 }
      xhigh: { score: 37.7, usd: 4.40, tokens: 24729 }
      max: { score: 41.7, usd: 8.23, tokens: 42944 }
  gpt-5.6-terra:
    vendor: openai
    pool: other
    price:
      {
        input: 2,
        cache_write: 2.5,
        cache_read: 0.2,
        output: 12,
        long_context: { above: 272000, input: 2, output: 1.5 },
      }
    fast_price: { input: 4, cache_write: 5, cache_read: 0.4, output: 24 }
    scores:
      low: { score: 25.2, usd: 0.52, tokens: 5914 }
      medium: { score: 27.6, usd: 0.64, tokens: 7307 }
      high: { score: 30.7, usd: 1.11, tokens: 13162 }
      xhigh: { score: 33.6, usd: 1.81, tokens: 23436 }
      max: { score: 41.3, usd: 5.14, tokens: 60814 }
  gpt-5.6-luna:
    vendor: openai
    pool: other
    price: { input: 0.2, cache_write: 0.25, cache_read: 0.02, output: 1.2 }
    fast_price: { input: 0.4, cache_write: 0.5, cache_read: 0.04, output: 2.4 }
    scores:
      low: { score: 16.0, usd: 0.03, tokens: 3288 }
      medium: { score: 22.2, usd: 0.08, tokens: 7642 }
      high: { score: 29.4, usd: 0.25, tokens: 23368 }
      xhigh: { score: 33.0, usd: 0.44, tokens: 40598 }
      max: { score: 35.9, usd: 1.03, tokens: 87284 }
  gpt-5.5:
    vendor: openai
    pool: other
    context: 272000
    price: { input: 5, cache_read: 0.5, output: 30 }
  gpt-5.4:
    vendor: openai
    pool: other
    price: { input: 2.5, cache_read: 0.25, output: 15 }
    fast_price: { input: 5, cache_read: 0.5, output: 30 }
  gpt-5.4-mini:
    vendor: openai
    pool: other
    price: { input: 0.75, cache_read: 0.075, output: 4.5 }
  gpt-5.4-nano:
    vendor: openai
    pool: other
    price: { input: 0.2, cache_read: 0.02, output: 1.25 }
  gpt-5.3-codex:
    vendor: openai
    pool: other
    price: { input: 1.75, cache_read: 0.175, output: 14 }
  gpt-5.2:
    vendor: openai
    pool: other
    price: { input: 1.75, cache_read: 0.175, output: 14 }
  gpt-5-mini:
    vendor: openai
    pool: other
    price: { input: 0.25, cache_read: 0.025, output: 2 }
  muse-wonder-1.0:
    vendor: meta
    pool: other
    # Unconfirmed: a third-party report of 2026-11.
    price: { input: 4, cache_read: 0.2, output: 20 }
    scores:
      minimal: { score: 34.2, usd: 0.84, tokens: 9761 }
      low: { score: 41.7, usd: 1.91, tokens: 18880 }
      medium: { score: 45.2, usd: 2.82, tokens: 27124 }
      high: { score: 46.1, usd: 3.51, tokens: 33612 }
      xhigh: { score: 48.2, usd: 4.24, tokens: 39564 }
      max: { score: 50.4, usd: 5.25, tokens: 49692 }
  muse-spark-1.3:
    vendor: meta
    pool: other
    price: { input: 1.25, cache_read: 0.15, output: 4.25 }
    scores:
      minimal: { score: 24.3, usd: 0.56, tokens: 10620 }
      low: { score: 29.3, usd: 0.93, tokens: 17483 }
      medium: { score: 32.6, usd: 1.49, tokens: 27255 }
      high: { score: 33.4, usd: 1.66, tokens: 30654 }
      xhigh: { score: 37.5, usd: 2.10, tokens: 40891 }
      max: { score: 41.6, usd: 2.64, tokens: 52005 }
  deepseek-v41-flash-1017:
    vendor: deepseek
    pool: other
    context: 1000000
    # Unconfirmed: a third-party report of 2026-11.
    price: { input: 0.3, cache_read: 0.006, output: 1.2 }
    text_only: true
    scores:
      low: { score: 44.9, usd: 0.60, tokens: 290651 }
      medium: { score: 46.3, usd: 0.80, tokens: 398255 }
      high: { score: 45.6, usd: 0.77, tokens: 385196 }
      max: { score: 47.7, usd: 0.98, tokens: 537047 }
  glm-5.3:
    vendor: zhipu
    pool: other
    price: { input: 1.4, cache_read: 0.26, output: 4.4 }
    text_only: true
    scores:
      low: { score: 33.3, usd: 2.04, tokens: 31983 }
      high: { score: 38.0, usd: 3.24, tokens: 60031 }
      max: { score: 42.6, usd: 5.05, tokens: 96387 }
  glm-5.3-flash:
    vendor: zhipu
    pool: other
    price: { input: 0.15, cache_read: 0.029, output: 0.5 }
    text_only: true
    scores:
      low: { score: 26.9, usd: 0.15, tokens: 17831 }
      high: { score: 31.1, usd: 0.25, tokens: 35104 }
      max: { score: 36.8, usd: 0.39, tokens: 56410 }
  glm-5.2:
    vendor: zhipu
    pool: other
    price: { input: 1.4, cache_read: 0.26, output: 4.4 }
    text_only: true
  kimi-k3:
    vendor: moonshot
    pool: other
    price: { input: 3, cache_read: 0.3, output: 15 }
  kimi-k2.7-code:
    vendor: moonshot
    pool: other
    price: { input: 0.95, cache_read: 0.19, output: 4 }
