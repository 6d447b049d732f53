"""Find candidate glyphs: along `strips`, in the right `orientation`, and then in a grid's `cells`."""
