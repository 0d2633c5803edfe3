"""A place in a formula: the nodes that are left of one group, and the terms read so far."""

from collections import deque
from collections.abc import Callable, Sequence

from tnplan.latex.terms import Role, Term
from tnplan.latex.tree import Group, Node
from tnplan.latex.wording import Wording

FONTS = (r"\text", r"\mathrm")
"""What these apply to may be words or a unit, and not variables."""


class Row:
    """`within` is the group's opener, or the command whose argument it is.

    `read_next` takes at least one node from a row, and returns its terms.
    """

    def __init__(
        self,
        nodes: Sequence[Node],
        wording: Wording,
        read_next: Callable[["Row"], list[Term]],
        within: str = "",
        depth: int = 0,
    ) -> None:
        self.nodes = deque(nodes)
        self.wording = wording
        self.within = within
        self.depth = depth
        self.terms: list[Term] = []
        self._read_next = read_next

    def read(self) -> list[Term]:
        while self.nodes:
            self.terms += self._read_next(self)
        return self.terms

    def read_inner(self, nodes: Sequence[Node], within: str = "") -> list[Term]:
        return Row(nodes, self.wording, self._read_next, within, self.depth + 1).read()

    @property
    def next(self) -> Node:
        return self.nodes[0] if self.nodes else ""

    @property
    def previous(self) -> Term:
        return self.terms[-1] if self.terms else Term("", Role.PAUSE)

    def take_if(self, token: str) -> bool:
        found = bool(self.nodes) and self.next == token
        if found:
            self.nodes.popleft()
        return found

    def argument(self, within: str = "") -> list[Term]:
        """A group, or else one character, as "\\frac12" has two of."""
        if not self.nodes:
            return []
        node = self.nodes.popleft()
        if isinstance(node, Group):
            return self.read_inner(node.children, within)
        if node in FONTS and isinstance(self.next, Group):
            return self.read_inner([node, self.nodes.popleft()])
        if node.isalnum() and len(node) > 1 and (within == r"\frac" or not node.isdecimal()):
            self.nodes.appendleft(node[1:])
            node = node[0]
        return self.read_inner([node])

    def scripts(self, operator: str = "") -> tuple[list[Term], list[Term]]:
        """The subscript and the superscript that come next, in either order."""
        lower: list[Term] = []
        upper: list[Term] = []
        while self.next in ("_", "^"):
            script = lower if self.nodes.popleft() == "_" else upper
            script += self.argument(operator)
        return lower, upper


def source_of(node: Node) -> str:
    """A node as it would be written inside one `\\text`."""
    if isinstance(node, Group):
        return node.source.strip()
    return "" if node in FONTS else node
