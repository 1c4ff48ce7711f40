"""The part of an answer that may be shown."""

import re

from verification.verifier.results import Verification


def supported_text(answer: str, verification: Verification) -> str:
    """The answer without its failed claims, each citation pointing to a source that supports its claim."""
    return " ".join(
        re.sub(r" ?\[\d+\]", "", answer[claim.start : claim.end]) + f" [{claim.supported_by[0]}]"
        for claim in verification.claims
        if claim.is_supported
    )
