"""The target that builds a git tree as it stands, and boots it."""

from __future__ import annotations

from pathlib import Path

from ..base.cache import locked
from ..base.host import output_of
from ..images.kbuild import Recipe
from ..targets.guest import Guest, GuestOptions
from .git import Tree, git


def snapshot(tree: Tree, folder: Path) -> str:
    """A commit of the lab's clone that has the folder's files, but for those that git ignores.

    The objects and the index are the clone's, so nothing is written to the user's repository.
    """
    head = tree.commit("HEAD")
    environment = {
        "GIT_DIR": str(tree.source / ".git"), "GIT_WORK_TREE": str(folder),
        "GIT_INDEX_FILE": str(tree.workspace / "working-index"),
        # A fixed author and date give the same files the same commit, and so a cached image.
        **{f"GIT_{who}_{what}": value for who in ("AUTHOR", "COMMITTER") for what, value in
           (("NAME", "pmucheck"), ("EMAIL", "pmucheck@localhost"), ("DATE", "@1 +0000"))}}

    def plumbing(*words: str) -> str:
        return output_of(["git", *words], f"cannot read {folder}", folder, environment).strip()

    plumbing("read-tree", "--reset", "-i", head)
    plumbing("add", "--all")
    files = plumbing("write-tree")
    if files == git(tree.source, "rev-parse", head + "^{tree}"):
        return head
    return plumbing("commit-tree", "--no-gpg-sign", "-p", head, "-m", "Uncommitted changes", files)


class GuestOnTree(Guest):
    def __init__(self, folder: Path, recipe: Recipe, options: GuestOptions) -> None:
        super().__init__(recipe.arch, str(folder.absolute()), options)
        self._tree = Tree(folder, recipe, options, None)
        self._top = Path(git(folder, "rev-parse", "--show-toplevel"))

    def inputs(self) -> list[Path]:
        return [*super().inputs(), *filter(None, [self._tree.recipe.config])]

    def _lab_options(self) -> list[str]:
        recipe = self._tree.recipe
        given = {"config": recipe.config, "build": recipe.command, "image": recipe.image}
        return [*super()._lab_options(),
                *(f"--{name}={value}" for name, value in given.items() if value)]

    def image(self, refresh: bool = False) -> Path:
        tree = self._tree
        tree.recipe.install_tools()
        with locked(tree.workspace):
            tree.clone()
            (tree.workspace / "build.log").unlink(missing_ok=True)
            return tree.image(snapshot(tree, self._top), tree.workspace / "build.log")
