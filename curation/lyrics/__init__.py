"""From written lyrics to the phones that they may be sung with."""
