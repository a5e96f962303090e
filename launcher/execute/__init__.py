"""Do what a batch has decided: run an attempt or a check. Specs come in and results go out, as plain data."""
