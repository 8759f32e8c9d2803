"""The shuffle, from chunks of input to sorted blocks. Start reading at shuffle.py."""
