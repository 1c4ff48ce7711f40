from feedback.models.gaps import Gap, UnmetQuestion
from feedback.models.ratings import DOWN, UP, Adjustment, Rating, Reason
from feedback.models.spending import Budget, Hold, LanguageModel, Spending

__all__ = [
    "DOWN",
    "UP",
    "Adjustment",
    "Budget",
    "Gap",
    "Hold",
    "LanguageModel",
    "Rating",
    "Reason",
    "Spending",
    "UnmetQuestion",
]
