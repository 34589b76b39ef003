"""Corpora in and out: finding, importing, checking and exporting them."""
