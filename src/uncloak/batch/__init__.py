"""Reading and writing files, and running over them: `rows` is the one reader, and `run` adds fields to a file."""
