"""The launcher, which starts and supervises the database, the models and the workers."""
