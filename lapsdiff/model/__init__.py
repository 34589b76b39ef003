"""LAPS-Diff: DiffSinger, and the poster's four additions to it."""
