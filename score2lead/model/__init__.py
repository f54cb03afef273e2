"""Model folders: finding, checking, running, saving and sharing them."""
