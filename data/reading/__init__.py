"""One file at a time: bytes to cells, cells to roles, roles to typed rows."""
