from trust.models.history import ScoreChange

__all__ = ["ScoreChange"]
