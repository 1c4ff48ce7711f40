"""Knowledge gaps: what people asked and did not get, grouped by subject, until staff close it."""
