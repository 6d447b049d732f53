"""Models, and reading with them: score windows, adapt to the page, decode."""
