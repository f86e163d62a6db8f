"""What transformers' tokenizers take and give."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from transformers import AddedToken

if TYPE_CHECKING:
    import torch

Token: TypeAlias = str | AddedToken
# A text, a list of words, tokens or ids, or a batch of texts, of pairs or of lists of words.
Texts: TypeAlias = str | Sequence[str] | Sequence[int] | Sequence[Sequence[str]]
Array: TypeAlias = "NDArray[np.int64] | torch.Tensor"
Ids: TypeAlias = "Sequence[int] | Array"
Columns: TypeAlias = dict[str, Any]  # a `BatchEncoding`'s data: lists, arrays or tensors, by name
Features: TypeAlias = Mapping[str, object] | Sequence[Mapping[str, object]]
Padding: TypeAlias = bool | Literal["longest", "max_length", "do_not_pad"]
Side: TypeAlias = Literal["left", "right"]
TensorType: TypeAlias = Literal["np", "pt"]
