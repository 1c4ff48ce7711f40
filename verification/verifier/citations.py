"""Which sources really support a claim that passed."""

from collections.abc import Callable

from verification.verifier.batches import Reads
from verification.verifier.findings import Finding, read
from verification.verifier.quick_pass import check_literals

_MOST_CITED = 5


def grounds(finding: Finding, passes: Callable[[Finding], bool]) -> Reads[list[Finding]]:
    """Returns a finding for each cited source that supports the claim alone, or else the one that passed."""
    sources, confirmed = finding.ranking.sources, []
    used = {sources.passages[number].source for number in finding.literals.window.needed}
    cited = [n - 1 for n in finding.claim.cited if 0 < n <= len(sources.texts) and sources.numbers_in[n - 1]]
    for source in cited[:_MOST_CITED]:
        if used == {source}:
            confirmed.append(finding)
            continue
        quick = check_literals(finding.claim, finding.ranking.window_in(source), sources)
        if not quick.vetoes and passes(own := (yield from read(finding.ranking, quick))):
            confirmed.append(own)
    return confirmed or [finding]
