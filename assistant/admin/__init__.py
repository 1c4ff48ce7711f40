from assistant.admin import answers, chunks, documents  # noqa: F401 (importing registers their pages)
