"""The DiffSinger base model, with F0 predicted from the score."""
