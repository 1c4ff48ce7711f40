"""Training the reader and fitting the classifiers, with the cases written for them."""
