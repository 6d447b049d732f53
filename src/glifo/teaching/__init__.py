"""Turn sheets, fonts, transcripts and glyph sets into models."""
