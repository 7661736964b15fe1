# Buckets are kinds of work. Each has a ladder of models, weakest first.
#
# Effort `normal` aims at the foot of the ladder, `high` at three quarters of its strength, `max` at the top.
# `fast_ladder` serves `latency: fast`, and holds models that spend few tokens.
# Every pick at normal latency is a best buy: no model scores as well for less (figures.yaml). The other rungs are
# there for speed, or as fallbacks for when a vendor is out; `cursor-auto validate` says which is which.
# `included_ladder` holds the best buys of Cursor's own pool, and serves when no third-party rung can be used: under the
# `included` profile, at a spend limit, or when that pool is out. Otherwise, with no rung usable, the listed model
# nearest in strength steps in.
#
# The foot of `default_bucket` is the everyday model, and a chat that goes badly climbs that ladder.
version: 1
default_id: composer-2.5
default_bucket: coding_medium

buckets:
  - name: trivial_chat
    good_for: Greetings, thanks and remarks that ask for no work.
    ladder: [claude-haiku-5-5-thinking-low, gpt-5.6-luna-xhigh, claude-haiku-5-5-thinking-high]
    fast_ladder: [gpt-5.6-luna-medium, claude-sonnet-5-5-low, claude-opus-5-5-low]
    included_ladder: [composer-2.5, grok-4.7-low, grok-4.7-medium]

  - name: quick_qa
    good_for: A short question about a term, a command or a piece of code.
    ladder: &light
      - claude-haiku-5-5-thinking-low
      - gpt-5.6-luna-xhigh
      - claude-haiku-5-5-thinking-medium
      - claude-haiku-5-5-thinking-high
      - deepseek-v41-flash-1017-medium
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
    fast_ladder: &light_fast
      - gpt-5.6-luna-medium
      - claude-sonnet-5-5-low
      - muse-wonder-1.0-low
      - claude-opus-5-5-low
      - muse-wonder-1.0-max
      - claude-opus-5-5-medium
    included_ladder:
      &chores_included [composer-2.5, grok-4.7-low, grok-4.7-medium, grok-4.7-high, grok-4.7-xhigh]

  - name: light_write
    good_for: Everyday prose, such as a commit message, an email, a summary or a README section.
    ladder: *light
    fast_ladder: *light_fast
    included_ladder: *chores_included

  - name: simple_code_edit
    good_for: One small mechanical change, such as a rename, a typo, a value or a style.
    ladder: &chores
      - claude-haiku-5-5-thinking-medium
      - claude-haiku-5-5-thinking-high
      - deepseek-v41-flash-1017-medium
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
    fast_ladder: &chores_fast
      - claude-haiku-5-5-thinking-low
      - gpt-5.6-luna-xhigh
      - claude-sonnet-5-5-low
      - muse-wonder-1.0-low
      - claude-opus-5-5-low
      - muse-wonder-1.0-max
      - claude-opus-5-5-medium
    included_ladder: *chores_included

  - name: coding_medium
    good_for: Ordinary programming, such as a feature, a bug fix, tests or a review, in a few files.
    ladder: &ordinary
      - claude-haiku-5-5-thinking-high
      - deepseek-v41-flash-1017-medium
      - claude-haiku-5-5-thinking-max
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
      - claude-opus-5-5-high
    fast_ladder: &ordinary_fast
      - claude-opus-5-5-low
      - muse-wonder-1.0-medium
      - claude-sonnet-5-5-high
      - muse-wonder-1.0-max
      - claude-opus-5-5-medium
      - claude-opus-5-5-high
    included_ladder: &ordinary_included [grok-4.7-medium, grok-4.7-high, grok-4.7-xhigh]

  - name: coding_hard
    good_for: A change across many files, a large refactoring or migration, or a bug with no clear cause.
    ladder:
      - claude-haiku-5-5-thinking-max
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
      - claude-opus-5-5-high
    included_ladder: [grok-4.7-high, grok-4.7-xhigh]

  - name: coding_extreme
    good_for: Code where a slip is costly, such as concurrency, security, data integrity or performance.
    ladder:
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
      - claude-opus-5-5-high
      - claude-opus-5-5-max
    included_ladder: [grok-4.7-xhigh]

  - name: codex_spark_preview
    good_for: Only when the user asks for a Codex Spark preview model by name.
    # Cursor no longer lists those models, so the ordinary ones stand in.
    ladder: *ordinary
    fast_ladder: *ordinary_fast
    included_ladder: *ordinary_included

  - name: long_context_read
    good_for: Reading a very large input, such as a long log, many documents or a whole repository.
    ladder: *ordinary
    included_ladder: *ordinary_included

  - name: deep_reason
    good_for: Careful thinking with little code, such as design, planning, trade-offs or mathematics.
    ladder: *ordinary
    included_ladder: *ordinary_included

  - name: agentic_tool_loop
    good_for: Running commands and reacting to them, such as git chores, installs, builds or test-and-fix cycles.
    ladder: *chores
    fast_ladder: *chores_fast
    included_ladder: *chores_included

  - name: vision_or_multimodal
    good_for: Work from a picture, such as a screenshot, a mock-up or a diagram.
    ladder: &visual_and_verbal
      - claude-haiku-5-5-thinking-high
      - muse-wonder-1.0-medium
      - claude-haiku-5-5-thinking-max
      - gemini-4-argon-medium
      - claude-sonnet-5-5-xhigh
      - claude-opus-5-5-high
    included_ladder: *ordinary_included

  - name: creative_long_form
    good_for: Long imaginative or persuasive writing, such as a story, an article or marketing copy.
    ladder: *visual_and_verbal
    included_ladder: *ordinary_included
