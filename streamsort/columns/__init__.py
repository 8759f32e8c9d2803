"""What a column is, and what its values can show to be a mistake."""
