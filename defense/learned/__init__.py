"""Small classifiers over the embeddings, the cases that they are fitted on, and their coefficients."""
