"""Find handwriting in a photo: its ink, the form around it, its lines, and the pieces that glyphs are made of."""
