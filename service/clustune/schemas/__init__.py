"""The wire models that the API and the client share. They depend on pydantic alone."""
