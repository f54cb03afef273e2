"""Corpora and training. This package imports the core, and the core never imports it."""
