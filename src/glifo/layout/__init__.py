"""Find the text in the ink: straighten it, find blocks, lines and grids, and cut windows."""
