"""Counts tokens without a tokenizer. Each model has its own, so the count errs on the high side of them all."""

import math
import re

# A match stands for one token. Letters that do not form syllables, as in a hash, come apart sooner than words do.
_TOKEN = re.compile(
    r"""\ ?(?: [A-Z]?[b-df-hj-np-tv-xz]{0,2}[aeiouy]{1,2}(?:[b-df-hj-np-tv-xz]{1,2}e?)?
             | [A-Z]?[a-z]{1,2} | [A-Z]{1,2}(?![a-z]) | [0-9]{1,2} | [!-~] )
        | [\x00-\x7f]""",
    re.VERBOSE,
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{18,}")
_MARGIN = 1.05  # for text that is all rare words


def estimate_tokens(text: str) -> int:
    """More than real tokenizers count for code and prose; `benchmarks/budgets.py` measures by how much."""
    # Outside ASCII, every byte may be a token.
    external = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    # A long run that is not in camel case is a key or an encoding, which no vocabulary has.
    noise = sum(len(run) // 3 for run in _LONG_RUN.findall(text) if not run.isalpha() or run.islower() or run.isupper())
    return math.ceil(len(_TOKEN.findall(text)) * _MARGIN) + external + noise
