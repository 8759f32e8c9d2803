"""The shuffle: buffers, sorting, spills, merging and the budget."""
