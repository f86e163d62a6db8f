"""What the build gives, with a C compiler and without."""

import importlib
import os
import runpy
import shutil
from pathlib import Path

import pytest

import jatok
from jatok.flat.text_buffers import TextBuffers
from jatok.pretrained.known import VOCAB_FOLDER
from tests import support

PACKAGE = Path(jatok.__file__).parent


def test_every_kernel_is_compiled():
    """The build carries on when one fails to compile, so only this would tell."""
    names = [".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts) for path in PACKAGE.rglob("*.pxd")]
    assert len(names) > 10
    assert [name for name in names if importlib.import_module(name).__file__.endswith(".py")] == []


if os.environ.get("JATOK_BOUNDS_CHECKS") == "1":

    def test_this_build_checks_bounds():
        with pytest.raises(IndexError):
            TextBuffers().shift_sources(-1, 0, 0)


if (support.ROOT / "setup.py").is_file():  # a wheel's tests run without it

    def test_a_kernel_is_built_again_only_if_what_goes_into_it_changes(tmp_path, monkeypatch):
        setuptools = pytest.importorskip("setuptools")
        monkeypatch.setattr(setuptools, "setup", lambda **_: None)
        monkeypatch.delenv("JATOK_BOUNDS_CHECKS", raising=False)
        monkeypatch.chdir(tmp_path)
        (package := tmp_path / "jatok").mkdir()
        sources = {"a.py": "", "a.pxd": "from jatok.b cimport B", "b.pxd": "cimport jatok.c", "c.pxd": "", "d.pxd": ""}
        for name, text in sources.items():
            (package / name).write_text(text)

        def checksum():
            command = runpy.run_path(support.ROOT / "setup.py")["BuildKernels"](setuptools.Distribution())
            return command.checksum(setuptools.Extension("jatok.a", ["jatok/a.py"]))

        seen = [checksum()]
        os.utime(package / "a.py", (0, 0))
        (package / "d.pxd").write_text("# no part of a")
        assert checksum() == seen[0]
        for name in ("a.py", "a.pxd", "b.pxd", "c.pxd"):
            (package / name).write_text(f"{sources[name]}\n# changed")
            seen.append(checksum())
        monkeypatch.setenv("JATOK_BOUNDS_CHECKS", "1")
        seen.append(checksum())
        monkeypatch.setattr("sys.version", "another Python")
        assert len({*seen, checksum()}) == 7


def _copy_source(folder):
    shutil.copytree(PACKAGE, folder / "jatok", ignore=shutil.ignore_patterns("*.so", "*.pyd", "vocab"))
    shutil.copytree(VOCAB_FOLDER, folder / "jatok" / "vocab")


@pytest.mark.skipif(os.name == "nt", reason="Windows does not say which compiler Python uses")
def test_the_warning_names_the_true_cause(tmp_path):
    def warning(path):
        code = "import sys, jatok; sys.stderr = sys.stdout; jatok.word_tokenizer('basic')"
        return support.run_python(code, cwd=tmp_path, env={"PATH": path})

    _copy_source(tmp_path)
    assert "Install a C compiler" in warning(str(tmp_path))
    (tmp_path / "setup.py").touch()
    in_a_clone = warning(os.environ["PATH"])
    assert f"source folder {tmp_path}" in in_a_clone and "pip install -e ." in in_a_clone
    assert "compiler" not in in_a_clone.replace(str(tmp_path), "")


def test_uncompiled_it_gives_the_same_results_with_one_warning(tmp_path, toy_model):
    _copy_source(tmp_path)
    code = """
        import sys, jatok
        sys.stderr = sys.stdout
        for engine in ("auto", "auto", "lattice"):
            tokenizer = jatok.Tokenizer.from_pretrained(sys.argv[1], engine=engine)
            encoding = tokenizer.encode("ｶﾞｽに花子", "[MASK]", max_length=7)
            print(tokenizer.word_tokenizer.engine, encoding.ids, encoding.offsets[1], tokenizer.decode(encoding.ids))
        batches = (["東京"] * 500, ["東京"] * 500 + [("東京", "に")])  # large enough to be read in another way
        print([tokenizer.encode_batch(batch)[-1].ids for batch in batches], tokenizer.spaced("ｶﾞｽに花子"))
        print(jatok.train_tokenizer(["東京 東京"], vocab_size=10).tokenize("東京"))
        print(jatok.compare_segmentations(["東北大学へ"])["pairs"][0]["f1"])
    """
    warning, *lines = support.run_python(code, toy_model, cwd=tmp_path, env={"PYTHONUTF8": "1"}).splitlines()
    assert "not compiled" in warning and "C compiler" in warning and "A wheel of jatok" in warning
    assert ("Microsoft C++ Build Tools" in warning) == (os.name == "nt")
    result = "[2, 11, 7, 9, 3, 4, 3] (0, 3) [CLS] ガス に 花 [SEP] [MASK] [SEP]"
    assert lines[:3] == [f"fugashi {result}", f"fugashi {result}", f"lattice {result}"]
    assert lines[3:] == ["[[2, 5, 3], [2, 5, 3, 7, 3]] ガス に 花子", "['東京']", "0.4"]


def test_the_slim_install_of_the_manual_is_enough(tmp_path, toy_model):
    """With an empty cache, so that the tables are built too."""
    code = """
        import sys
        sys.modules.update(dict.fromkeys(["filelock", "transformers", "typer", "fsspec"]))
        if sys.version_info >= (3, 11):
            sys.modules["typing_extensions"] = None
        import jatok
        print(jatok.Tokenizer.from_pretrained(sys.argv[1], word="ipadic").encode("\\u6771\\u4eac").ids)
    """
    assert support.run_python(code, toy_model, env={"JATOK_CACHE_DIR": str(tmp_path / "tables")}) == "[2, 5, 3]"
