"""Makes pip build the program too, so that the Python package works with no checkout beside it."""

import os
import shutil
import subprocess
from pathlib import Path

from setuptools import Command, Distribution, setup  # type: ignore[import]
from setuptools.errors import ExecError  # type: ignore[import]

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / "build" / "pip"


class BuildProgram(Command):  # type: ignore[misc]
    """Stands in for build_scripts, whose folder is installed beside the interpreter."""

    def initialize_options(self) -> None:
        self.build_dir = ""

    def finalize_options(self) -> None:
        self.build_dir = self.get_finalized_command("build").build_scripts

    def get_source_files(self) -> list[str]:
        """What a source distribution needs in order to build the program."""
        globs = ("CMakeLists.txt", "cmake/**/*", "harness/**/*", "cases/*", "arch/*", "reports/*")
        paths = (path for glob in globs for path in ROOT.glob(glob) if path.is_file())
        return [str(path.relative_to(ROOT)) for path in paths]

    def run(self) -> None:
        jobs = os.environ.get("PMUCHECK_JOBS") or str(len(os.sched_getaffinity(0)))
        # It is not stripped, since the cases that read a profile back need its functions' names.
        options = ["-DBUILD_TESTING=OFF", "-DCMAKE_UNITY_BUILD=ON"]
        try:
            subprocess.check_call(["cmake", "-S", ROOT, "-B", BUILD, *options])
            subprocess.check_call(["cmake", "--build", BUILD, "--target", "pmucheck", "-j", jobs])
        except (OSError, subprocess.CalledProcessError) as error:
            raise ExecError(
                f"the program did not build ({error}); "
                "install the compiler and libraries that docs/guide/install.md lists"
            ) from error
        self.mkpath(self.build_dir)
        shutil.copy(BUILD / "pmucheck", self.build_dir)


class WithProgram(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        """Ties the wheel to this platform."""
        return True


setup(distclass=WithProgram, scripts=["pmucheck"], cmdclass={"build_scripts": BuildProgram})
