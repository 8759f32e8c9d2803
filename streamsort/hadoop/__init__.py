"""What Hadoop means by its properties, formats and command lines."""
