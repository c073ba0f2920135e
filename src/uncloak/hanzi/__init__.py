"""Facts about written Chinese that restoring, scoring and cloaking share. Each table loads when it is first used."""
