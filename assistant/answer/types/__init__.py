"""What the steps of an answer hand to one another."""
