"""Tables, their versions, and the problems defined on them."""
