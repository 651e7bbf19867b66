"""Keeps new Hub repositories private, since a vocabulary can tell much about its corpus.

Left alone, transformers would make them public.
"""

from typing import Any


class PrivateByDefault:
    """For a class of transformers: a repository that it makes is private unless `private=False`."""

    def push_to_hub(self, *args: Any, private: bool | None = None, **kwargs: Any) -> Any:
        """As in transformers, but a new repository is private unless `private` is False."""
        parent: Any = super()
        return parent.push_to_hub(*args, private=private is not False, **kwargs)

    def save_pretrained(self, *args: Any, **kwargs: Any) -> Any:
        """As in transformers, but a new repository is private unless `private` is False."""
        if kwargs.get("push_to_hub"):
            kwargs["private"] = kwargs.get("private") is not False
        parent: Any = super()
        return parent.save_pretrained(*args, **kwargs)
