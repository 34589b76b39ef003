"""The project folder: its database, its audio and its history."""
