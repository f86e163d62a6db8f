"""Grows a transformers model to an extended vocabulary."""

from typing import TYPE_CHECKING

from jatok.extension.entries import replaced_ids
from jatok.tokenizer import AnyTokenizer, pipeline_of
from jatok.transformers.batch import torch

if TYPE_CHECKING:
    from torch.nn import Module
    from transformers import PreTrainedModel

_USED_ROWS = "jatok_used_embeddings"  # in the config of a model with spare rows, whose size does not show its growth


def resize_embeddings(model: "PreTrainedModel", old_tokenizer: AnyTokenizer, new_tokenizer: AnyTokenizer) -> None:
    """Gives a PyTorch model a row for each new id, in place.

    A new row starts as the mean of the rows for the pieces that it replaces. So do the output layer's row and
    bias, if the model has them. The model then behaves much as before, and training only has to refine it.

    Args:
        model: The model to change.
        old_tokenizer: The tokenizer that it was trained with, of either class.
        new_tokenizer: What `extend_tokenizer` made of that one.
    """
    old, new = pipeline_of(old_tokenizer), pipeline_of(new_tokenizer)
    for token, token_id in old.vocabulary.all_ids().items():
        if new.vocabulary.id_of(token) != token_id:
            raise ValueError(
                f"`new_tokenizer` does not extend `old_tokenizer`: {token!r} no longer has the id {token_id}. "
                "Pass the model's own tokenizer first, and then what `extend_tokenizer` made of it."
            )
    rows = len(model.get_input_embeddings().weight)
    if rows < old.vocabulary.size:
        raise ValueError(f"The model has {rows:,} embeddings, but `old_tokenizer` has {old.vocabulary.size:,} ids.")
    used = getattr(model.config, _USED_ROWS, rows if rows == new.vocabulary.size else 0)
    if min(used, new.vocabulary.size) > old.vocabulary.size:
        raise ValueError("The model already has a row for each new id. Resizing again would undo their training.")
    if rows < new.vocabulary.size:  # some models have spare rows, which are used first
        _add_rows(model, new.vocabulary.size)
    if rows > new.vocabulary.size or hasattr(model.config, _USED_ROWS):
        setattr(model.config, _USED_ROWS, max(used, new.vocabulary.size))

    output = model.get_output_embeddings()
    tables = [model.get_input_embeddings().weight, getattr(output, "weight", None), getattr(output, "bias", None)]
    with torch().no_grad():
        for token_id in range(old.vocabulary.size, new.vocabulary.size):
            pieces = replaced_ids(old, new, new.vocabulary.token_of(token_id))
            for table in tables:
                if table is not None:
                    table[token_id] = table[pieces].float().mean(dim=0)


def _add_rows(model: "PreTrainedModel", rows: int) -> None:
    """Resizes the embeddings, and keeps a head's bias apart from its output layer's if it was so before.

    Resizing makes the two one, and saving such a model would then lose the bias that is used.
    """

    def heads_sharing_the_bias() -> set["Module"]:
        output = model.get_output_embeddings()
        bias = getattr(output, "bias", None)
        others = (module for module in model.modules() if module is not output)
        return set() if bias is None else {module for module in others if getattr(module, "bias", None) is bias}

    before = heads_sharing_the_bias()
    model.resize_token_embeddings(rows, mean_resizing=False)
    for head in heads_sharing_the_bias() - before:
        head.bias = torch().nn.Parameter(head.bias.detach().clone())
