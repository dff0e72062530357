"""The command line and everything an instructor needs. Kept empty: the sandbox imports it."""
