"""From audio and lyrics to a corpus."""
