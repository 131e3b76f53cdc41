"""A result in the forms that leave the server: rules, SQL and a report."""
