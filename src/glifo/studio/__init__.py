"""The studio: a local page for reading, proofreading and teaching. It needs the `studio` extra."""
