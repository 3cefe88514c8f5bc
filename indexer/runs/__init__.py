"""What is learned by running the user's command: traces and probes."""
