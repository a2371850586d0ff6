import shutil
from pathlib import Path

import pytest
from harness import ROOT, run


@pytest.fixture
def repository():
    """A git repository of the working tree as it is now."""
    folder = Path("repository").resolve()
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "build", "dist"))
    for command in (
        ["init", "-qb", "main"],
        ["add", "."],
        ["-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-qm", "t"],
    ):
        run("git", "-C", folder, *command)
    return folder
