"""The four flows (`ask`, `search`, `check` and `ingest`) and the steps that they share."""
