"""Models in PyTorch: to run those that can't be converted, to convert the others, and to train."""
