"""Official answers: keeping them, matching questions to them, and returning them to their owners."""
