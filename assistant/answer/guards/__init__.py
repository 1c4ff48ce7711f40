"""What stands between a checked answer and its asker."""
