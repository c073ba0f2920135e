"""Restores Chinese. Channels propose characters, the vocabulary makes words of them, and the decoder picks a path."""
