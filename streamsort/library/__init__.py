"""What `import streamsort` offers: objects.py sorts items, pairs.py pairs, and tables.py tables."""
