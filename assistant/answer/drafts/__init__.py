"""Making the text of an answer, quoted or written by a language model, and checking it."""
