"""Open files and PDFs, and turn colour into ink."""
