"""A person's rights over their data: export, erasure, and the end of the retention period."""
