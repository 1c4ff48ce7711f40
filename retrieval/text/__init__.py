"""The one home of Portuguese and English: words, sentences, literals, names, negation and courtesies."""
