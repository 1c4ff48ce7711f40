"""Which sources really support a claim that passed."""

from collections.abc import Callable
from contextlib import suppress

import inference
from verification.verifier.findings import Finding, read
from verification.verifier.passages import Sources
from verification.verifier.quick_pass import check_literals

_MOST_CITED = 5


def grounds(finding: Finding, sources: Sources, passes: Callable[[Finding], bool]) -> list[Finding]:
    """Returns a finding for each cited source that supports the claim alone, or else the one that passed."""
    used = {sources.passages[number].source for number in finding.literals.window.needed}
    cited = [n - 1 for n in finding.claim.cited if any(each.source == n - 1 for each in sources.passages)]
    confirmed = []
    # With no time left to tell them apart, the sources that the claim was read against stand.
    with suppress(inference.InferenceError):
        for source in cited[:_MOST_CITED]:
            if used == {source}:
                confirmed.append(finding)
                continue
            quick = check_literals(finding.claim, finding.ranking.window_in(source), sources)
            if not quick.vetoes and passes(own := read(finding.ranking, quick)):
                confirmed.append(own)
    return confirmed or [finding]
