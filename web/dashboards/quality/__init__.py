"""The dashboard of answer quality: what it counts, draws and says."""
