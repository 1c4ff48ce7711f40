"""The organization's vocabulary, and how each chunk's terms match it."""
