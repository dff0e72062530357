"""The one kind of failure that the command line reports without a traceback."""


class UserError(Exception):
    """Something the user can put right. The message is a sentence that says what and how."""
