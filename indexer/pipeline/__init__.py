"""From files to facts to edges to rows: updates of the index, and other versions of it in memory."""
