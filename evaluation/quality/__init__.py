"""What `lastro evaluate` measures, with one module for each kind of set."""
