"""The ``hdlss`` command."""
