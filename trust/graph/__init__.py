"""The mirror of PostgreSQL's record in Neo4j."""
