from assistant.admin import (  # noqa: F401 (importing registers their pages)
    answers,
    chunks,
    confidence,
    documents,
    review_policy,
    reviews,
)
