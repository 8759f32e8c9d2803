"""What `import streamsort` offers: objects.py sorts any items, and pairs.py and top.py pairs."""
