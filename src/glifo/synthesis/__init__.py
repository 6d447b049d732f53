"""Drawn pictures of text with exact labels, from which the networks learn.

`scenes` draws whole pictures from `assets`: it fills panels with `contents` and `clutter`, wears their `ink`, and
imitates their `capture`. `examples` cuts them up for the line network.
"""
