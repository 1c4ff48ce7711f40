"""Masking personal data in log lines."""

from defense.personal.detector import spans_of
from defense.personal.kinds import DataType

# A log has no tenant and so no policy. IP addresses stay, so that an operator can find a failing server.
_MASKED = set(DataType) - {DataType.IP_ADDRESS, DataType.BR_CNPJ}


def masked(line: str) -> str:
    pieces, position = [], 0
    for start, end, kind in spans_of(line, _MASKED):
        pieces += [line[position:start], f"<{kind}>"]
        position = end
    return "".join(pieces) + line[position:]
