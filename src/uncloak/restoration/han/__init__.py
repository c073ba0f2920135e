"""Restores text in Han characters.

Channels propose characters, the word graph makes words of them, the decoder finds a path, and a fitted decision sorts
the changes on and beside that path.
"""
