"""A synthetic singer, and the demo song that it sings."""
