"""One module for each way of writing rows, and the files and programs that they go to."""
