"""`impact view`: a picture as one page that works offline, or as text for Mermaid and Graphviz."""
