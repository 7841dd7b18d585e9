"""The subset of C that the generator writes and the oracle reads."""
