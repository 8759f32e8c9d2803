"""What a record is: formats, orders and values, and the lists of sorters and combiners."""
