"""What each network sees of a Score. Any change here changes the model format."""
