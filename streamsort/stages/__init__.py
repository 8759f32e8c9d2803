"""One module for each verb. Each takes rows and gives rows, as sources/rows.py describes."""
