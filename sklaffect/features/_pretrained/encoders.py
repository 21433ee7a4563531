"""Running a frozen encoder on each clip's own frames, up to the last layer that is wanted."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from torch.nn import functional

from sklaffect._utils import runtime
from sklaffect._utils.messages import listing
from sklaffect.exceptions import EncoderError
from sklaffect.features._pretrained.source import Source, unreachable

_PADDED_TO = 8  # frames. A clip's padding depends on its own length alone, so its batch can't change its sums.
_MEL_PADDED_TO = 128
_FRAMES_AT_ONCE = {"cpu": 1024, "cuda": 16384}


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers would list every weight that is left out on purpose."""
    logging = transformers.logging
    with ExitStack() as stack:
        stack.callback(logging.set_verbosity, logging.get_verbosity())
        if logging.is_progress_bar_enabled():
            stack.callback(logging.enable_progress_bar)
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        yield


class Encoder(ABC):
    """The first `depth` blocks of a model. Layer 0 is their input, and layer k the output of block k."""

    def __init__(self, source: Source, depth: int, device: torch.device, bfloat16: bool) -> None:
        self.device, self.bfloat16, self.is_whole = device, bfloat16, depth == source.n_layers
        options: dict[str, Any] = {"revision": source.revision, "trust_remote_code": False}
        try:
            with _quiet(), torch.random.fork_rng([]):
                self.extractor = transformers.AutoFeatureExtractor.from_pretrained(source.name, **options)
                model, report = transformers.AutoModel.from_pretrained(
                    source.name,
                    dtype=torch.float32,
                    use_kernels=False,  # or transformers may fetch compiled layers from the hub, and run them
                    output_loading_info=True,
                    **self._sizes(depth),
                    **options,
                )
        except (OSError, ValueError) as error:
            raise unreachable(source.name, error) from error
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith(("decoder.", "masked_spec"))):
            raise EncoderError(f"{source.name} lacks the weights {listing(missing, 3)}. Download or save it again.")
        model.decoder = None
        self.model = model.eval().requires_grad_(False).to(device)
        for module in self.model.encoder.layers.modules() if bfloat16 else ():
            if isinstance(module, nn.Linear):  # once, and not at every call
                module.bfloat16()

    @abstractmethod
    def _sizes(self, depth: int) -> dict[str, int]:
        """The settings that leave the later blocks out."""

    @abstractmethod
    def _frames(self, waveform: np.ndarray) -> Tensor:
        """One clip's `(frames, size)` before the blocks. No padding may change its values."""

    @abstractmethod
    def _layers(self, x: Tensor, is_inside: Tensor) -> list[Tensor]:
        """Every layer of a padded batch."""

    @property
    @abstractmethod
    def clock(self) -> tuple[int, float]:
        """The samples between frames, and the sample at the middle of the first."""

    @torch.no_grad()
    def embed(self, waveforms: Sequence[np.ndarray], layers: Sequence[int]) -> Iterator[tuple[int, Tensor]]:
        """Yield each waveform's number and its float32 `(frames, layers, size)`, the shortest first."""
        order = sorted(range(len(waveforms)), key=lambda number: len(waveforms[number]))
        with runtime.exact_kernels(self.device):
            clips = ((number, self._frames(waveforms[number])) for number in order)
            for length, alike in groupby(clips, lambda clip: -(-len(clip[1]) // _PADDED_TO) * _PADDED_TO):
                size = max(_FRAMES_AT_ONCE.get(self.device.type, 1024) // length, 1)
                for _, batch in groupby(enumerate(alike), lambda item, size=size: item[0] // size):  # type: ignore[misc]
                    numbers, frames = zip(*(clip for _, clip in batch), strict=True)
                    x = torch.stack([functional.pad(one, (0, 0, 0, length - len(one))) for one in frames])
                    is_inside = torch.arange(length) < torch.tensor([[len(one)] for one in frames])
                    with runtime.autocast(self.device, self.bfloat16):
                        found = self._layers(x, is_inside.to(self.device))
                    chosen = torch.stack([found[layer].float() for layer in layers], dim=2)
                    yield from ((n, row[: len(one)]) for n, row, one in zip(numbers, chosen, frames, strict=True))

    def _inputs(self, waveform: np.ndarray, **options: Any) -> Tensor:
        inputs = self.extractor(waveform, sampling_rate=16000, return_tensors="pt", **options)
        return inputs[self.model.main_input_name].to(self.device)


class _Whisper(Encoder):
    """transformers insists on 30 s, so the blocks are called here."""

    def _sizes(self, depth: int) -> dict[str, int]:
        return {"encoder_layers": depth, "decoder_layers": 0}

    @property
    def clock(self) -> tuple[int, float]:
        return 2 * self.extractor.hop_length, 0

    def _frames(self, waveform: np.ndarray) -> Tensor:
        encoder, mel = self.model.encoder, self._inputs(waveform, padding="longest", return_attention_mask=False)
        # oneDNN keeps a kernel for each length that it meets, and with many the heap fragments by gigabytes.
        length = mel.shape[2]
        x = functional.gelu(encoder.conv1(functional.pad(mel, (0, -length % _MEL_PADDED_TO))))
        x[..., length:] = 0
        x = functional.gelu(encoder.conv2(x))[0, :, : (length + 1) // 2].T
        return x + encoder.embed_positions.weight[: len(x)]

    def _layers(self, x: Tensor, is_inside: Tensor) -> list[Tensor]:
        found = [x]
        for block in self.model.encoder.layers:
            found.append(block(found[-1], is_inside[:, None, None]))
        return [*found[:-1], self.model.encoder.layer_norm(found[-1])] if self.is_whole else found


class _Wav2Vec(Encoder):
    """wav2vec 2.0, HuBERT and WavLM."""

    def _sizes(self, depth: int) -> dict[str, int]:
        return {"num_hidden_layers": depth}

    @property
    def clock(self) -> tuple[int, float]:
        hop, middle = 1, 0.0
        for size, stride in zip(self.model.config.conv_kernel, self.model.config.conv_stride, strict=True):
            hop, middle = hop * stride, middle + hop * (size - 1) / 2
        return hop, middle

    def _frames(self, waveform: np.ndarray) -> Tensor:
        return _first(self.model.feature_projection(self.model.feature_extractor(self._inputs(waveform)).mT))[0]

    def _layers(self, x: Tensor, is_inside: Tensor) -> list[Tensor]:
        found: list[Tensor] = []
        with ExitStack() as hooks, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Support for mismatched key_padding_mask")  # from within WavLM
            for block in self.model.encoder.layers:
                hooks.enter_context(block.register_forward_pre_hook(lambda _, inputs: found.append(inputs[0])))
            hooks.enter_context(block.register_forward_hook(lambda _, __, output: found.append(_first(output))))
            last = self.model.encoder(x, attention_mask=is_inside).last_hidden_state
        return [*found[:-1], last] if self.is_whole else found


def _first(output: Any) -> Tensor:
    return output[0] if isinstance(output, tuple) else output


@lru_cache(maxsize=2)
def load_encoder(source: Source, depth: int, device: torch.device, bfloat16: bool) -> Encoder:
    """The encoder, which the process keeps for the next call."""
    return (_Whisper if source.family == "whisper" else _Wav2Vec)(source, max(depth, 1), device, bfloat16)
