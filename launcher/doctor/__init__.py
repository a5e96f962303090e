"""`launch doctor`: check the machine, then see what each role really sends to the API."""
