"""Where rows come from: a file's dialect and schema, and then its rows. Start at rows.py."""
