"""Measuring models on prepared corpora. This package imports the core, and the core never imports it."""
