"""One method a file, in a folder for each family."""
