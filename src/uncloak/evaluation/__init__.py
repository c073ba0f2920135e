"""Measuring scorers against labels and against each other."""
