"""Input and output behind URLs."""

import json
import uuid

import datasets
import fsspec
import pyarrow
import pyarrow.parquet
import pytest
import s3fs
import xxhash

import jatok
from jatok.corpus import opening
from jatok.corpus.formats import text
from jatok.pretrained import checksums
from jatok.storage import locations, locks
from jatok.storage.folders import DiskFolder, RemoteFolder
from jatok.storage.locations import redact_url
from tests import support
from tests.corpus.test_reader import read
from tests.encoded.test_encode import LINES
from tests.parallel.test_cluster import cluster
from tests.storage import servers


@pytest.fixture(scope="module")
def s3():
    with servers.s3() as environment, pytest.MonkeyPatch.context() as patch:
        for name, value in environment.items():
            patch.setenv(name, value)
        s3fs.S3FileSystem.clear_instance_cache()
        yield s3fs.S3FileSystem(use_listings_cache=False)
        s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def bucket(s3, corpus):
    s3.mkdir(name := f"s3://{uuid.uuid4().hex}")
    s3.put(str(corpus), f"{name}/corpus", recursive=True)
    return name


def stored(s3, folder):
    return {name.rpartition("/")[2]: s3.cat_file(name) for name in s3.find(folder)}


def test_files_folders_and_patterns(s3, bucket, tmp_path):
    s3.pipe(f"{bucket}/corpus/", b"")  # as a console marks a folder
    assert read(f"{bucket}/corpus") == read(f"{bucket}/corpus/") == read(f"{bucket}/corpus/**") == LINES[:1000]
    assert read(f"{bucket}/corpus/*.txt", f"{bucket}/corpus/a 一.jsonl.gz") == LINES[100:600] + LINES[:100]
    datasets.Dataset.from_dict({"text": LINES[:9]}).save_to_disk(tmp_path / "saved")
    s3.put(str(tmp_path / "saved"), f"{bucket}/saved", recursive=True)
    assert read(f"{bucket}/saved") == LINES[:9]
    for missing in (f"{bucket}/corpsu", f"{bucket}/corpus/*.csv", "s3://no-such-bucket/a.txt"):
        with pytest.raises(FileNotFoundError, match="does not exist"):
            read(missing)


def test_encoding_from_and_to_s3(s3, bucket, corpus, tokenizer, tmp_path):
    output = f"{bucket}/corpus/encoded"  # inside the input, and not to be read as part of it

    def encode(**options):
        return jatok.encode_corpus(f"{bucket}/corpus", tokenizer, output, part_chars=9000, **options)

    with cluster(tmp_path, [{}]) as (address, _):
        done = support.jatok_command(
            "encode", f"{bucket}/corpus", "-o", output, "--part-chars", 9000, "--cluster", address
        )
    assert f"Saved {output}: 1,000 texts" in done.stdout and "do not see" not in done.stderr
    whole = stored(s3, output)
    tables = [pyarrow.parquet.read_table(pyarrow.BufferReader(whole[name])) for name in sorted(whole)[1:]]
    assert pyarrow.concat_tables(tables)["input_ids"].to_pylist() == support.reference()(LINES[:1000])["input_ids"]
    for private in (servers.SECRET, bucket.removeprefix("s3://"), "127.0.0.1", str(tmp_path)):
        assert not any(private.encode() in content for content in whole.values())

    s3.rm(f"{output}/part-000002-000000.parquet")
    s3.pipe(f"{output}/.jatok.run", b"of a run that was killed")
    resumed = encode()
    assert resumed.files_reused == len(whole) - 2 and resumed.files[0] == f"{output}/part-000000-000000.parquet"
    assert stored(s3, output) == whole
    s3.pipe(f"{bucket}/corpus/b.txt", (corpus / "b.txt").read_bytes().replace(b"599", b"600"))
    with pytest.raises(FileExistsError, match="different input"):
        encode()
    s3.pipe(f"{output}/mine.parquet", b"mine")
    with pytest.raises(FileExistsError, match=r"mine\.parquet is not a part that jatok wrote"):
        encode(force=True)
    with pytest.raises(ValueError, match="both input and output"):
        jatok.encode_corpus(f"{output}/part-000000-000000.parquet", tokenizer, output, field="input_ids", force=True)
    assert stored(s3, output) == whole | {"mine.parquet": b"mine"}


def test_a_second_run_is_refused_while_the_first_lives(s3, bucket, corpus, tokenizer, monkeypatch):
    monkeypatch.setattr(locks, "_SECONDS_BETWEEN_LOOKS", 0.5)
    output, refused = f"{bucket}/out", []

    def start_another(*_):
        if not refused:
            with pytest.raises(FileExistsError, match=f"Another jatok run is writing to {output}") as error:
                jatok.encode_corpus(["東京"], tokenizer, output, force=True)
            refused.append(error)

    assert jatok.encode_corpus(corpus, tokenizer, output, num_threads=1, progress=start_another).texts == 1000
    whole = stored(s3, output)
    assert refused and sorted(whole) == [".jatok.json", "part-000000-000000.parquet"]
    monkeypatch.setattr(locks, "_SECONDS_BETWEEN_LOOKS", 0.05)  # nobody has to answer in time now
    s3.pipe(f"{output}/.jatok.lock", b"of a run that was killed")
    assert jatok.encode_corpus(corpus, tokenizer, output).files_reused == 1
    assert stored(s3, output) == whole


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_file_that_appears_during_the_run_is_not_replaced(s3, bucket, corpus, tokenizer, tmp_path, is_stored):
    output = f"{bucket}/out" if is_stored else (tmp_path / "out").as_uri()
    theirs = fsspec.open(f"{output if is_stored else tmp_path / 'out'}/part-000001-000000.parquet", "wb")

    def store_theirs(*_):
        with theirs as file:
            file.write(b"theirs")

    with pytest.raises(FileExistsError, match=r"part-000001-000000\.parquet .* did not write it"):
        jatok.encode_corpus(corpus, tokenizer, output, part_chars=9000, num_threads=1, progress=store_theirs)
    assert theirs.fs.cat_file(theirs.path) == b"theirs"


@pytest.mark.parametrize("name", ["part-000000-000000.parquet", "vocab.txt", "page.html", "words.txt"])
def test_a_file_that_appears_during_its_upload_is_not_replaced(s3, bucket, tokenizer, monkeypatch, name):
    output, upload = f"{bucket}/out", s3fs.S3FileSystem._put_file

    async def upload_after_theirs(system, source, target, **options):
        if target.endswith(name):
            await system._pipe_file(target, b"theirs")
        await upload(system, source, target, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_put_file", upload_after_theirs)
    s3fs.S3FileSystem.clear_instance_cache()  # each instance has bound the old method
    writers = {
        "part-000000-000000.parquet": lambda: jatok.encode_corpus(["東京"], tokenizer, output),
        "vocab.txt": lambda: jatok.train_tokenizer(["東京"], output),
        "page.html": lambda: jatok.compare_segmentations(["東京"]).save_html(f"{output}/{name}"),
        "words.txt": lambda: jatok.compare_segmentations(["東京"]).save_unknown_words(f"{output}/{name}"),
    }
    with pytest.raises(FileExistsError, match=name):
        writers[name]()
    s3fs.S3FileSystem.clear_instance_cache()
    assert s3.cat_file(f"{output}/{name}") == b"theirs"


def test_an_upload_whose_answer_is_lost_is_not_taken_for_somebodys_file(s3, bucket, monkeypatch):
    upload = s3fs.S3FileSystem._put_file

    async def upload_twice(system, source, target, **options):
        for _ in range(2):
            await upload(system, source, target, **options)

    monkeypatch.setattr(s3fs.S3FileSystem, "_put_file", upload_twice)
    s3fs.S3FileSystem.clear_instance_cache()
    jatok.train_tokenizer(["東京"], f"{bucket}/out")
    s3fs.S3FileSystem.clear_instance_cache()
    assert sorted(stored(s3, f"{bucket}/out")) == ["tokenizer_config.json", "vocab.txt"]


def test_the_dictionary_of_a_replaced_tokenizer_goes(s3, bucket):
    word = jatok.word_tokenizer("ipadic", user_words=["主務省令"])
    for _ in range(2):
        jatok.train_tokenizer(["東京"], f"{bucket}/out", word=word, force=True)
        assert len(stored(s3, f"{bucket}/out")) == 3
    jatok.train_tokenizer(["東京"], f"{bucket}/out", force=True)
    assert sorted(stored(s3, f"{bucket}/out")) == ["tokenizer_config.json", "vocab.txt"]


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_corpus_in_the_output_folder_is_read(s3, bucket, corpus, tokenizer, is_stored):
    source = f"{bucket}/corpus" if is_stored else str(corpus)
    for again in (False, True):  # a.jsonl.gz and b.txt stand beside the parts
        encoded = jatok.encode_corpus(source, tokenizer, source, force=not again)
        assert (encoded.texts, encoded.files_reused) == (1000, again)


def test_of_two_runs_that_miss_each_other_the_later_takes_over(s3, bucket, corpus, tokenizer, monkeypatch):
    monkeypatch.setattr(locks, "_SECONDS_BETWEEN_LOOKS", 600)
    later = []

    def start_another(*_):
        if not later:
            s3.rm(f"{bucket}/out/.jatok.lock")
            jatok.encode_corpus(["東京"], tokenizer, f"{bucket}/out", force=True)
            later.append(stored(s3, f"{bucket}/out"))

    with pytest.raises(FileExistsError, match="has taken over"):
        jatok.encode_corpus(corpus, tokenizer, f"{bucket}/out", part_chars=9000, num_threads=1, progress=start_another)
    assert [stored(s3, f"{bucket}/out")] == later and len(later[0]) == 2


def test_a_mistyped_bucket_is_not_made(s3, tokenizer):
    with pytest.raises(FileNotFoundError, match="s3://mistyped/out does not exist"):
        jatok.encode_corpus(["東京"], tokenizer, "s3://mistyped/out")
    texts = iter(["東京"])
    with pytest.raises(FileNotFoundError, match="s3://mistyped/out does not exist"):
        jatok.train_tokenizer(texts, "s3://mistyped/out")
    assert not s3.exists("mistyped") and list(texts)  # refused before the work


def test_an_output_behind_a_cache_is_refused(s3, bucket, tokenizer):
    with pytest.raises(ValueError, match="name a folder or a URL such as s3://"):
        jatok.encode_corpus(["東京"], tokenizer, f"simplecache::{bucket}/out")


def test_tokenizers_and_reports_on_s3(s3, bucket, corpus, toy_model, tmp_path):
    source, output = f"{bucket}/corpus", f"{bucket}/model"
    jatok.train_tokenizer(source, output, algorithm="unigram", vocab_size=100)
    with pytest.raises(FileExistsError, match=f"{output} already holds other files"):
        jatok.train_tokenizer(source, output)
    jatok.extend_tokenizer(source, toy_model, output, add=5, force=True)
    jatok.extend_tokenizer(corpus, toy_model, (tmp_path / "local").as_uri(), add=5)
    assert stored(s3, output) == support.folder_bytes(tmp_path / "local")
    s3.pipe(f"{bucket}/theirs/vocab.txt", b"theirs")
    with pytest.raises(FileExistsError, match=r"theirs.vocab\.txt is not part of a tokenizer that jatok saved"):
        jatok.train_tokenizer(source, f"{bucket}/theirs", force=True)

    support.output_of("compare", source, "--html", f"{bucket}/a.html", "--unknown-words", f"{bucket}/words.txt")
    report = jatok.compare_segmentations(corpus)
    assert s3.cat(f"{bucket}/a.html") == report.to_html().encode()
    report.save_html(f"{bucket}/a.html")
    for save in (report.save_html, report.save_unknown_words):
        with pytest.raises(FileExistsError, match="never replaced"):
            save(f"{bucket}/theirs/vocab.txt")


def test_terms_behind_a_url_are_read_and_a_model_there_is_refused(s3, bucket):
    s3.pipe(f"{bucket}/terms.txt", "\ufeff主務省令\r\n".encode())
    assert (
        support.output_of("tokenize", "-f", "words", "--user-words", f"{bucket}/terms.txt", "主務省令") == "主務省令\n"
    )
    with pytest.raises(FileNotFoundError, match="to a disk"):
        jatok.Tokenizer.from_pretrained(f"{bucket}/corpus")


def test_a_killed_save_leaves_a_whole_tokenizer_and_blocks_no_other(s3, bucket, tmp_path, monkeypatch):
    output, states = f"{bucket}/out", []
    old = jatok.train_tokenizer(["東京"], output).get_vocab()

    def noting_the_state(method):
        def change(*arguments, **options):
            method(*arguments, **options)
            states.append({name.partition("/out/")[2]: s3.cat_file(name) for name in s3.find(output)})

        return change

    with monkeypatch.context() as patch:
        for method in ("_put", "delete"):
            patch.setattr(RemoteFolder, method, noting_the_state(getattr(RemoteFolder, method)))
        new = jatok.train_tokenizer(["大阪"], output, force=True).get_vocab()
    states = dict.fromkeys(tuple(pair for pair in state.items() if pair[0][0] != ".") for state in states)
    assert len(states) == 8  # the old files; two spares, two deletions and two uploads; the end
    for number, state in enumerate(states):
        s3.pipe({f"{bucket}/{number}/{name}": content for name, content in state})
        s3.get(f"{bucket}/{number}", str(copy := tmp_path / str(number)), recursive=True)
        found = []
        for folder in (copy, *copy.glob("jatok-spare-*")):
            if (folder / "tokenizer_config.json").exists() and (folder / "vocab.txt").exists():
                assert checksums.unchanged_files(
                    DiskFolder(folder), checksums.of_save(DiskFolder(folder), "tokenizer_config.json")
                ) == {"tokenizer_config.json", "vocab.txt"}
                found.append(jatok.Tokenizer.from_pretrained(folder).get_vocab())
        assert old in found or new in found
        jatok.train_tokenizer(["京都"], f"{bucket}/{number}", force=True)
        assert len(s3.find(f"{bucket}/{number}")) == 2


def test_a_large_file_is_downloaded_once_and_errors_still_have_their_line(
    s3, bucket, tokenizer, tmp_path, monkeypatch, notices
):
    content = "".join(f"{json.dumps({'text': line})}\n" for line in LINES * 2).encode()
    s3.pipe({f"{bucket}/good.jsonl": content, f"{bucket}/bad.jsonl": content + b"{}"})
    fetched, fetch = [], s3fs.S3File._fetch_range
    monkeypatch.setattr(s3fs.S3File, "_fetch_range", lambda *at: fetched.append(data := fetch(*at)) or data)
    monkeypatch.setattr(locations, "REQUEST_BYTES", 1 << 14)  # small beside the units, as it is at full size
    monkeypatch.setattr(opening, "REQUEST_BYTES", 1 << 14)
    monkeypatch.setattr(text, "READ_BYTES", 1 << 14)
    encoded = jatok.encode_corpus(f"{bucket}/good.jsonl", tokenizer, tmp_path / "good", part_chars=170_000)
    assert (encoded.texts, len(encoded.files)) == (6000, 4)
    assert len(content) <= sum(map(len, fetched)) < 1.15 * len(content)
    with pytest.raises(ValueError, match=r"bad\.jsonl, line 6001: there is no field"):
        jatok.encode_corpus(f"{bucket}/bad.jsonl", tokenizer, tmp_path / "bad", part_chars=170_000)
    resumed = jatok.encode_corpus(f"{bucket}/bad.jsonl", tokenizer, tmp_path / "bad", part_chars=170_000, skip_bad=True)
    assert resumed.files_reused == 3 and f"  {bucket}/bad.jsonl, line 6001" in notices()


def test_a_run_whose_checksums_were_taken_by_download_resumes(s3, bucket, corpus, tokenizer, tmp_path, monkeypatch):
    def encode():
        return jatok.encode_corpus(f"{bucket}/corpus/b.txt", tokenizer, tmp_path / "out", part_chars=15_000)

    content, tag = (corpus / "b.txt").read_bytes(), s3.info(f"{bucket}/corpus/b.txt")["ETag"].strip('"').encode()
    middle = content.index(b"\n", len(content) // 2) + 1
    as_released = [xxhash.xxh3_128_hexdigest(tag + half) for half in (content[:middle], content[middle:])]
    with monkeypatch.context() as patch:
        patch.setattr("jatok.encoded.encode._input_checksums", lambda *_: as_released)
        encode().files[1].unlink()
    assert encode().files_reused == 1


def test_credentials_are_never_shown():
    assert redact_url("ftp://me:word@host/a.txt") == "ftp://host/a.txt"
    assert redact_url("https://host/a.txt?sig=a/b&c=d") == "https://host/a.txt"
    assert redact_url("hf://datasets/me/corpus@main/?.txt") == "hf://datasets/me/corpus@main/?.txt"


def test_two_readers_of_a_file_in_memory_keep_their_own_places():
    """Threads read ranges of one file at the same time."""
    path = f"/{uuid.uuid4().hex}.txt"
    fsspec.filesystem("memory").pipe(path, b"a" * 5000 + b"b" * 5000)
    opened = (locations.open_url(f"memory://{path}", path, path, 10_000, "one range") for _ in range(2))
    with next(opened) as first, next(opened) as second:
        second.seek(5000)
        assert (first.read(5000), second.read(5000)) == (b"a" * 5000, b"b" * 5000)
    fsspec.filesystem("memory").rm(path)
