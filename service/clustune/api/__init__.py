"""Thin routers, access checks, and errors as problem documents."""
