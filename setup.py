"""Finds the packages, and compiles each module that has a `.pxd` beside it. Everything else is in pyproject.toml."""

import copy
import hashlib
import os
import re
import shutil
import sys
import threading
from pathlib import Path

import Cython
from Cython.Build import cythonize
from setuptools import Extension, find_namespace_packages, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("JATOK_BOUNDS_CHECKS") == "1"
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "infer_types": True,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}
C_FLAGS = [] if os.name == "nt" else ["-O0" if CHECKED else "-O3", "-g0"]
RUNTIME = "jatok.flat.cython_runtime"  # holds Cython's support code, which would otherwise be half of every kernel
BUILT = Path("build", "kernels")
CYTHON_LOCK = threading.Lock()  # Cython translates one kernel at a time, while the C compiler works on the others


def declarations_of(module: str, found: set[Path]) -> set[Path]:
    """Adds to `found` a module's .pxd and every .pxd that it leads to."""
    path = Path(*module.split(".")).with_suffix(".pxd")
    if path.is_file() and path not in found:
        found.add(path)
        for name in re.findall(r"\bjatok(?:\.\w+)+", path.read_text("utf-8")):
            declarations_of(name, found)
    return found


class BuildKernels(build_ext):
    """Keeps each compiled kernel in build/, under a checksum of all that went into it, and compiles only new ones.

    File times cannot tell what is new, as pip installs a fresh Cython for each build and compiles in a fresh folder.
    """

    def finalize_options(self) -> None:
        super().finalize_options()
        # An editable install drops the options given to `setup`. One thread more than cores, as some wait for Cython.
        self.parallel = self.parallel or (os.cpu_count() or 1) + 1

    def build_extension(self, extension: Extension) -> None:
        target = Path(self.get_ext_fullpath(extension.name))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.unlink(missing_ok=True)  # so that a failed compile does not leave an older kernel in its place
        kept = BUILT / f"{extension.name}-{self.checksum(extension)}"
        if kept.is_file() and not self.force:
            shutil.copy(kept, target)
        else:
            super().build_extension(self.translated(extension))
            Path(shutil.copy(target, f"{kept}.{os.getpid()}")).replace(kept)

    def checksum(self, extension: Extension) -> str:
        files = [Path(__file__), *map(Path, extension.sources), *sorted(declarations_of(extension.name, set()))]
        commands = [getattr(self.compiler, name, None) for name in ("compiler_so", "linker_so")]  # with CC and CFLAGS
        tools = [sys.version, self.plat_name, self.get_ext_filename(extension.name), Cython.__version__, commands]
        inputs = [tools, DIRECTIVES, [path.read_bytes() for path in files]]
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]

    def translated(self, extension: Extension) -> Extension:
        """The same extension as C. Cython runs in this process, as starting it takes longer than five kernels do."""
        in_c = copy.copy(extension)
        source = Extension(RUNTIME, []) if extension.name == RUNTIME else extension  # Cython writes that from nothing
        options = {"compiler_directives": DIRECTIVES, "shared_utility_qualified_name": RUNTIME}
        with CYTHON_LOCK:
            in_c.sources = cythonize(source, build_dir=BUILT.as_posix(), force=True, quiet=True, **options)[0].sources
        return in_c


setup(
    # The data in vocab/ is installed inside the package.
    packages=[*find_namespace_packages(include=["jatok", "jatok.*"]), "jatok.vocab", "jatok.vocab.default"],
    ext_modules=[
        Extension(
            ".".join(types.with_suffix("").parts),
            [types.with_suffix(".py").as_posix()],
            extra_compile_args=C_FLAGS,
            optional=True,  # without a C compiler the same files run as Python
        )
        for types in sorted(Path("jatok").rglob("*.pxd"))
    ],
    cmdclass={"build_ext": BuildKernels},
)
