"""The only SQL. Each function takes a connection; its caller owns the transaction."""
