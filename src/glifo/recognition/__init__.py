"""From strips to text, with a `model`.

| Stage | Gives |
|---|---|
| `locating` | Candidate glyphs along each line, and in the cells of each grid |
| `naming` | Their scores for the model's alphabet, by the line network or by a classifier of `windows` |
| `verification` | Those that are text, and the boxes of what is illegible |
| `adaptation` | Better scores, from the rest of the page |
| `decoding` | Blocks of text, with confidences |
"""
