from assistant.admin import (  # noqa: F401 (importing registers their pages)
    answers,
    chunks,
    confidence,
    documents,
    organization,
    review_policy,
    reviews,
)
