"""The edit formats that agents write: a small parser for each, and one matcher behind them."""
