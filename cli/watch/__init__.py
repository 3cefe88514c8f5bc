"""`impact watch`: one process keeps the index fresh, and another answers commands without their start-up.

Neither is trusted with freshness. A command that is handed over checks the files as it would by itself.
"""
