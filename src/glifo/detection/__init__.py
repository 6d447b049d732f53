"""From pixels to lines of text, and from lines to strips.

The `detector` network searches `regions` of a pyramid's `levels`, and gives `votes` for the middles of lines.
`tracing` joins the votes, and `lines` cuts a strip along each.
`tiling` recognises a picture that is made of known cells, which needs none of that.
"""
