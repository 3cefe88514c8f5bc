"""What a model should know about a symbol, a change or a prompt."""
