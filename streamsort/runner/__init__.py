"""The job engine: splits, map and reduce tasks, and their processes. Start at engine.py."""
