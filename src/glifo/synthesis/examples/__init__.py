"""What the line network learns from: labelled `strips`, `rows` of them, and one typeface's `specimens`."""
