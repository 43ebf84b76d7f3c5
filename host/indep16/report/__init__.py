"""Results as people read them: the words for the terminal and the page, and the plots."""
