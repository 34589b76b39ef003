"""The editor: its routes, what they send, and its browser code."""
