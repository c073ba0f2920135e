"""Best guesses at what a text says. The scorer sees them, and nobody else: they are wrong too often to be shown."""
