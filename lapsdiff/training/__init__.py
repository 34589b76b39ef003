"""Training a voice: its features, the two small pre-trainings, and the main loop."""
