"""The reader: the reranker, trained to tell whether a passage answers and with which sentences."""
