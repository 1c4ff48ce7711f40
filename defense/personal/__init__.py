"""Finding personal data in text. What to do with it is `defense.policy`."""

from defense.personal.detector import find_personal_data
from defense.personal.kinds import DataType, canonical

__all__ = ["DataType", "canonical", "find_personal_data"]
