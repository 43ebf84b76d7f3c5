"""`indep16 bench`: cycles, memory and link rate on a board, with every answer checked."""
