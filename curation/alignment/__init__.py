"""The hybrid aligner: a neural acoustic model, decoded over a graph of the lyrics."""
