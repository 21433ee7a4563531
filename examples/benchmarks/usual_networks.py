"""The peers of `networks.py`: networks and batches as they are usually written for skorch."""

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from sklaffect.nn import MultiscaleCNNBiLSTM


def pad_batch(pairs):
    sequences = [torch.from_numpy(sequence) for sequence, _ in pairs]
    inputs = {"x": pad_sequence(sequences, batch_first=True), "lengths": torch.tensor(list(map(len, sequences)))}
    if pairs[0][1].ndim:
        return inputs, pad_sequence([torch.from_numpy(trace) for _, trace in pairs], True, torch.nan)
    return inputs, torch.tensor([label for _, label in pairs])


class PackedLSTM(nn.Module):
    """In place of a bidirectional `sklaffect.nn.Recurrent`."""

    def __init__(self, layers):
        super().__init__()
        first = layers.forwards[0]
        self.lstm = nn.LSTM(first.input_size, first.hidden_size, len(layers.forwards), bidirectional=True)

    def forward(self, x, lengths):
        packed = pack_padded_sequence(x, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True)[0]


class PackedCNNRNN(nn.Module):
    """The layers of `sklaffect.nn.CNNRNN`, with a packed recurrent layer."""

    def __init__(self, n_features, n_outputs, rnn, channels, kernel_size, pool_size, hidden_size, dropout, l2, **_):
        super().__init__()
        layers = []
        for n_in, n_out in zip([n_features, *channels], channels, strict=False):
            convolution = nn.Conv1d(n_in, n_out, kernel_size, padding="same")
            layers += [convolution, nn.MaxPool1d(pool_size), nn.BatchNorm1d(n_out), nn.ReLU()]
        self.convolutions, self.shrink, self.l2 = nn.Sequential(*layers), pool_size ** len(channels), l2
        both_ways, cell = rnn.startswith("bi"), nn.GRU if "gru" in rnn else nn.LSTM
        self.recurrent = cell(channels[-1], hidden_size, 2 - both_ways, batch_first=True, bidirectional=both_ways)
        width = hidden_size * (1 + both_ways)
        self.score = nn.Linear(width, 1, bias=False) if "attention" in rnn else None
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(width, n_outputs))

    def forward(self, x, lengths):
        x, lengths = self.convolutions(x.transpose(1, 2)).transpose(1, 2), lengths // self.shrink
        packed = pack_padded_sequence(x, lengths.cpu(), batch_first=True, enforce_sorted=False)
        x = pad_packed_sequence(self.recurrent(packed)[0], batch_first=True)[0]
        if self.score is None:
            return self.output(x.sum(dim=1) / lengths[:, None])
        is_padding = torch.arange(x.shape[1], device=x.device) >= lengths[:, None]
        weights = self.score(x.tanh()).masked_fill(is_padding[..., None], -torch.inf).softmax(dim=1)
        return self.output((weights * x).sum(dim=1))

    def penalty(self):
        inputs = [weight for name, weight in self.recurrent.named_parameters() if "weight_ih_l0" in name]
        layers = [*([layer.weight] for layer in self.convolutions[::4]), inputs]
        return sum(l2 * weight.square().sum() for l2, layer in zip(self.l2, layers, strict=True) for weight in layer)


class PackedCRNN(nn.Module):
    """The default layers of `sklaffect.nn.CRNN`, in torch's usual layout and with a packed BiLSTM."""

    def __init__(self, n_features, n_outputs, channels, hidden_size, dropout, **_):
        super().__init__()
        self.convolutions, self.shrink = nn.Sequential(), 2 ** min(len(channels), 3)
        for depth, (n_in, n_out) in enumerate(zip([1, *channels], channels, strict=False)):
            convolution, pooling = (
                nn.Conv2d(n_in, n_out, 3, padding=1, bias=False),
                nn.MaxPool2d((2 if depth < 3 else 1, 2)),
            )
            self.convolutions.extend([convolution, pooling, nn.BatchNorm2d(n_out), nn.ReLU()])
        self.lstm = nn.LSTM(channels[-1] * (n_features >> len(channels)), hidden_size, bidirectional=True)
        self.output = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * hidden_size, n_outputs))

    def forward(self, x, lengths):
        x, lengths = self.convolutions(x[:, None]).transpose(1, 2).flatten(2), lengths // self.shrink
        packed = pack_padded_sequence(x, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return self.output(pad_packed_sequence(self.lstm(packed)[0])[0].sum(dim=0) / lengths[:, None])


class UsualMultiscale(MultiscaleCNNBiLSTM):
    """The same layers in the same order, in torch's usual layout."""

    def __init__(self, **arguments):
        super().__init__(**arguments)
        self.to(memory_format=torch.contiguous_format)

    def join(self, x):
        states = self.bilstm(x[:, 0].transpose(0, 1))[1][0].transpose(0, 1).reshape(len(x), -1, *self.grid)
        for layer in self.cnn:
            if hasattr(layer, "convolutions"):
                pooled = torch.cat([torch.max_pool2d(convolution(x), 2) for convolution in layer.convolutions], 1)
                x = torch.cat([layer.norm(pooled).relu(), torch.max_pool2d(x, 2)], 1)
            else:
                x = layer(x)
        return torch.cat([x, states], 1)


REWRITTEN = {"CNNRNN": PackedCNNRNN, "CRNN": PackedCRNN, "MultiscaleCNNBiLSTM": UsualMultiscale}


def as_usual(module, arguments):
    """A built module: the one written here where there is one, and else the same with torch's own layers."""
    module = REWRITTEN.get(module.__name__, module)(**arguments)
    if hasattr(getattr(module, "recurrent", None), "forwards"):
        module.recurrent = PackedLSTM(module.recurrent)
    for layer in module.modules():
        if isinstance(layer, nn.Dropout):
            layer.__class__ = nn.Dropout
    return module
