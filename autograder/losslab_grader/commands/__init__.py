"""What each command does. They load slowly, so the command line imports only the one it runs."""
