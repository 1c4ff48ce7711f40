"""Keeping a site in step with a folder or a mailbox that the operator named."""
