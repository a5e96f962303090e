"""The report: one model, written as JSON, as Markdown and as a page."""
