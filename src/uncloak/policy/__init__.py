"""What a site does with a score: its rules, and its moderators' corrections."""
