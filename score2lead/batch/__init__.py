"""Converting many files: where each sheet goes, and the processes or machines that make them."""
