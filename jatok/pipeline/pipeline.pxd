cimport cython

from jatok.flat.pool cimport IdleObjects
from jatok.pipeline.chunks cimport Chunk
from jatok.pipeline.columns cimport Column
from jatok.pipeline.options cimport EncodeOptions
from jatok.pipeline.workspace cimport Workspace
from jatok.subword.base cimport SubwordTokenizer
from jatok.text.added_tokens cimport AddedTokens
from jatok.word.snapshot cimport WordTokenizerSnapshot

cdef IdleObjects _WORKSPACES
cdef Chunk _NO_CHUNK
cdef Py_ssize_t _CHUNK_CHARS, _FEWEST_FOR_A_THREAD, _MOST_KEPT, _LARGEST_KEPT
cdef int NONE


@cython.final
cdef class Pipeline:
    cdef readonly object config, model, word_tokenizer, special_tokens, vocabulary
    cdef AddedTokens _added_as_written, _added_in_any_case
    cdef readonly SubwordTokenizer model_subwords, subwords
    cdef readonly Column frame_ids
    cdef WordTokenizerSnapshot _snapshot
    cdef object _decoder
    cdef public bint expects_details

    @cython.locals(first=Chunk)
    cpdef list encode(self, read, texts, pairs, EncodeOptions options, threads=*)

    @cython.locals(workspace=Workspace, tokens=list)
    cpdef list tokenize(self, text, EncodeOptions options)
    cpdef segment_one(self, read, text, EncodeOptions options)
    cdef Workspace _work_on_one(self, text, EncodeOptions options, bint to_rows)
    cdef _release(self, Workspace workspace)

    @cython.locals(chunk=Chunk)
    cdef Chunk _new_chunk(self, WordTokenizerSnapshot snapshot, EncodeOptions options)
    cdef AddedTokens _added_for(self, WordTokenizerSnapshot snapshot)
    cdef WordTokenizerSnapshot _current_snapshot(self)

    @cython.locals(chunk=Chunk, taken=Py_ssize_t)
    cdef list _chunks(self, texts, pairs, EncodeOptions options, Py_ssize_t size)

    @cython.locals(workspace=Workspace, first=Chunk, with_details=bint)
    cdef list _run(self, read, list chunks, threads, bint to_rows)

    @cython.locals(workspace=Workspace, snapshot=WordTokenizerSnapshot)
    cpdef Workspace _work(self, Chunk chunk, bint to_rows, bint with_details)
    cdef _read(self, read, Workspace workspace)
