"""What is wrong with a table, found before it is tested."""
