"""A prompted language model as a scorer."""
