"""Rules for Portuguese and English text: words, sentences, literals, names, negation and courtesies."""
