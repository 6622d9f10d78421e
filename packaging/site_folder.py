"""Prints where this Python looks for packages under the prefix given, relative to that."""

import site
import sys
from pathlib import Path


def site_folder(prefix: Path) -> Path:
    # Distributions bend the usual layout, so a folder that is already searched comes first.
    for folder in map(Path, site.getsitepackages()):
        if prefix / "lib" in folder.parents:
            return folder.relative_to(prefix)
    return Path("lib", "python{}.{}".format(*sys.version_info), "site-packages")


if __name__ == "__main__":
    print(site_folder(Path(sys.argv[1])))
