"""Imports of optional libraries."""

from typing import Any

from jatok.system.forks import import_module

# The same as in pyproject.toml's extras. pip enforces those only for someone who installs through an extra.
OLDEST_VERSIONS = {
    "distributed": "2024.8",
    "pyarrow": "19",
    "rhoknp": "1.6",
    "sentencepiece": "0.2.2",
    "sudachipy": "0.6.10",
}


def require(module: str, extra: str | None = None) -> Any:
    """Imports `module`. If it is missing or too old, the error gives the command that installs it.

    `extra` is the extra of jatok that brings the module, if there is one.
    """
    library = module.partition(".")[0]
    try:
        _refuse_if_too_old(library)
        return import_module(module)
    except ModuleNotFoundError as error:
        command = f"pip install {module if library == 'backports' else library.replace('_', '-')}"
        if extra:
            command = f'pip install "jatok[{extra}]" (in a checkout: pip install -e ".[{extra}]")'
        message = f"This needs {error.name}, which is not installed. Run: {command}"
        raise ModuleNotFoundError(message, name=error.name) from error


def _refuse_if_too_old(library: str) -> None:
    installed = getattr(import_module(library), "__version__", None)
    if installed and (oldest := OLDEST_VERSIONS.get(library)):
        version = import_module("packaging.version").Version
        if version(installed) < version(oldest):
            raise ImportError(
                f"This needs {library} {oldest} or later, and {installed} is installed. "
                f'Run: pip install "{library}>={oldest}"',
                name=library,
            )
