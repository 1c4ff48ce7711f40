"""Training the reader and fitting the decisions around it."""
