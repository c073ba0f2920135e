"""Scorers that are reached over HTTP."""
