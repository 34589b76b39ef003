"""The base that curation and the voice model share: decoding, mel, pitch, vocoder, devices and models."""
