"""Wraps prompts in words that change nothing. The corpus is terser than people are."""

import random
from dataclasses import replace

from corpus import Example

IMPORTANCE = 0.5

OPENERS = (
    "Can you please", "Could you", "I want you to", "I need you to", "I would like you to", "Please",
    "Now let's", "ok so now", "Great, thanks. Now", "I think we should", "We need to", "Let's",
    "Next, I'd like to", "Is it possible to", "Help me", "Alright, one more thing:", "Actually,", "Hi!",
    "That looks much better. Can we also", "I had a look at what you did and it is working now.",
    "Hmm, that's not quite what I meant.", "Sorry, I should have been more clear about this.",
    "I am working on this project and I have a question.", "In this file,", "For the current code,",
    "Okay, I just tested it on my machine.", "Before we move on to the next step,", "Here is what I want:",
    "@src/app/page.tsx", "@main.py @README.md", "In @components/Panel.vue", "Take a look at @notes.md.",
    "Think step by step.", "This is very important.", "Hello!", "Think this through.",
)  # fmt: skip
CLOSERS = (
    "Thanks!", "please", "Can you do that?", "Does that make sense?", "Let me know when you are done.",
    "Don't change anything else.", "Make sure that it still works afterwards.", "if that is possible",
    "Keep everything else the same as it is now.", "Let me know if you have any questions.",
    "I think that would be better for the user.", "That is all I need for now.", "What do you think?",
    "Follow the existing style of the project.", "I will test it myself when you have finished.",
    "@src/index.ts", "@app.py", "See @docs/setup.md", "Be careful.", "Think hard.", "Take your time.",
    "Think about it carefully before you answer.", "Be thorough and consider the trade-offs.",
    "Think it over first, please.", "Mention any trade-offs.", "Reason through it carefully, step by step.",
)  # fmt: skip


def pad_examples(examples: list[Example]) -> list[Example]:
    """A padded copy of each English example, with the same labels."""
    chance = random.Random(0)

    def pad(prompt: str) -> str:
        before = chance.sample(OPENERS, chance.randint(0, 2))
        after = chance.sample(CLOSERS, chance.randint(0 if before else 1, 2))
        return " ".join([*before, f"{prompt}." if after and prompt[-1].isalnum() else prompt, *after])

    english = (example for example in examples if example.prompt.isascii())
    return [
        replace(each, prompt=pad(each.prompt), importance=IMPORTANCE * each.importance) for each in english
    ]
