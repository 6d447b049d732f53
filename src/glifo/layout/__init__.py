"""From `glyphs` to blocks in reading order. `arranging.arrange` is the way in.

It finds the `grids` of fixed-pitch text, cuts the page in reading `order`, and divides each column into `tables`,
`listings` and `prose`. Each block is an `arrangement`.
"""
