"""Every pair of a table's features, and the sets that follow from them."""
