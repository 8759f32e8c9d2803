"""Files as the user names them: compressed, staged, and whole or not at all."""
