"""One module for each command. Its `run` gives the object for --json and the lines for people."""
