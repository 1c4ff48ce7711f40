"""What is tried when the first search leaves a question in doubt."""
