"""What the tools found, as tables and in words, for the log, the summary, the PDF and the page."""
