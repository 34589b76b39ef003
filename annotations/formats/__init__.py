"""File formats, one module each, converting to and from the song model."""
