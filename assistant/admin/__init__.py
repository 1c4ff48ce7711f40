from assistant.admin import (  # noqa: F401 (importing registers their pages)
    answers,
    chunks,
    confidence,
    corrections,
    documents,
    findings,
    organization,
    quality,
    review_policy,
    reviews,
    trust_reports,
    trust_settings,
)
