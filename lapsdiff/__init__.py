"""From a corpus to a voice: features, model, trainer and sampler."""
