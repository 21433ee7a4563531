"""Train the weights of `SpeechDetector`, in about twenty minutes on two cores. It needs FluidSynth.

Usage: train.py CREMA_D EMODB SPEECH_COMMANDS SONIC_PI_SAMPLES FluidR3_GM.sf2 OUTPUT.npz
"""

import sys

import numpy as np
import torch
from joblib import Parallel, delayed
from scipy import ndimage
from sounds import draw_sound, impacts, load_sounds
from torch import nn
from voices import UNSURE, draw_syllable, draw_utterance, load_voices

from sklaffect._dsp import rooms
from sklaffect._dsp.activity import DILATIONS, HOP, N_BANDS, RATE, mel_levels, network_input

N_FRAMES, N_SCENES, N_STEPS, BATCH_SIZE, WIDTH = 250, 44_000, 16_000, 24, 64
SILENCE = -100  # the level of digital zeros


def decibels(random, low, high):
    return np.float32(10 ** (random.uniform(low, high) / 20))


def utterances(voices, random, draw):
    """Utterances or syllables with pauses between them, and their labels."""
    sound, labels = np.zeros(N_FRAMES * HOP, np.float32), np.zeros(N_FRAMES, np.int8)
    start = random.choice([0, random.integers(100)])
    while start < N_FRAMES - 10:
        waveform, spoken = draw(voices, random)
        stop = min(start + len(spoken), N_FRAMES)
        sound[start * HOP : stop * HOP] = waveform[: (stop - start) * HOP] * decibels(random, -5, 5)
        labels[start:stop] = spoken[: stop - start]
        start = stop + random.integers(random.choice([10, 60, 120]))
    labels[ndimage.binary_dilation(labels == 1, iterations=2) & (labels == 0)] = UNSURE
    return sound, labels


def scene(voices, sounds, random):
    """The mel levels and the labels of five seconds of a random room."""
    n = N_FRAMES * HOP
    is_studio = random.random() < 0.3
    if random.random() < 0.62:
        sound, labels = utterances(voices, random, random.choice([draw_utterance, draw_syllable], p=[0.58, 0.42]))
        is_free = np.repeat(ndimage.uniform_filter1d(~ndimage.binary_dilation(labels != 0, iterations=4) * 1.0, 3), HOP)
        if random.random() < 0.45 and not is_studio:
            sound += draw_sound(n, sounds, random) * decibels(random, -35, -6)
        if random.random() < 0.15:
            sound += draw_sound(n, sounds, random) * decibels(random, -20, 8) * is_free
        if random.random() < 0.4:
            sound += impacts(n, sounds, random) * decibels(random, 0, 28) * np.maximum(is_free, 0.05)
    else:
        sound, labels = draw_sound(n, sounds, random), np.zeros(N_FRAMES, np.int8)
        if random.random() < 0.4:  # it comes and goes, as words do
            gate = np.repeat(np.arange(14) % 2, random.multinomial(N_FRAMES, random.dirichlet(np.ones(14))))
            sound *= np.repeat(ndimage.uniform_filter1d(gate * 1.0, random.integers(1, 6)), HOP)
        if random.random() < 0.25:
            sound += draw_sound(n, sounds, random) * decibels(random, -25, 0)
        if random.random() < 0.3:
            sound += impacts(n, sounds, random) * decibels(random, 5, 45)
    if random.random() < 0.4 and not is_studio:
        sound = rooms.reverberate(sound, RATE, random, random.uniform(0.15, 1), random.uniform(-6, 12))
        labels[(np.convolve(labels == 1, np.ones(7))[:N_FRAMES] > 0) & (labels == 0)] = UNSURE
    if random.random() < 0.75:
        sound += rooms.room_noise(n, RATE, random) * (
            decibels(random, -70, -35) if is_studio else decibels(random, -45, -4)
        )
    if random.random() < 0.08:
        sound = sound.clip(*np.array([-1, 1], np.float32) * np.abs(sound).max() * random.uniform(0.05, 0.5))
    if random.random() < 0.25:
        sound = rooms.band_limit(sound, RATE, random.uniform(0, 400), random.choice([3400, 3800, 5500]))
    return mel_levels(sound)[:N_FRAMES].astype(np.float16), labels


def scenes(voices, sounds, seed, count):
    random = np.random.default_rng(seed)
    return [scene(voices, sounds, random) for _ in range(count)]


def batch(pool, random):
    """Pieces of one random length, each stretched in time and through a random microphone."""
    length, inputs, targets = random.choice([14, 30, 60, 100, 200, 200]), [], []
    for number in random.integers(len(pool), size=BATCH_SIZE * 160 // length):
        levels, labels = pool[number]
        step = random.choice([1, random.uniform(0.5, 1.2)])
        places = random.uniform(0, N_FRAMES - 1 - length * step) + step * np.arange(length)
        rows, share = places.astype(int), (places % 1 * (step != 1)).astype(np.float32)[:, None]
        response = np.interp(np.arange(N_BANDS), np.linspace(0, N_BANDS, 7), random.normal(0, 5, 7))
        response += np.linspace(0, random.normal(0, 8), N_BANDS)
        piece = levels[rows] * (1 - share) + levels[rows + 1] * share + response.astype(np.float32)
        if random.random() < 0.15:  # a denoiser, or a codec at a low rate, removes the weak parts
            piece -= 15 * (1 + np.tanh((piece.max() - random.uniform(25, 50) - piece) / 6))
        inputs.append(network_input(np.where(levels[rows] > SILENCE, piece, np.float32(SILENCE))))
        targets.append(labels[rows])
    return torch.from_numpy(np.stack(inputs)).mT, torch.from_numpy(np.stack(targets)).float()


class Detector(nn.Module):
    def __init__(self):
        super().__init__()
        sizes = [N_BANDS, *[WIDTH] * (len(DILATIONS) - 1)]
        self.layers = nn.ModuleList(
            nn.Sequential(nn.Conv1d(size, WIDTH, 3, padding=reach, dilation=reach), nn.BatchNorm1d(WIDTH), nn.ReLU())
            for size, reach in zip(sizes, DILATIONS, strict=True)
        )
        self.out = nn.Conv1d(WIDTH, 1, 1)

    def forward(self, x):
        x = self.layers[0](x)
        for layer in self.layers[1:]:
            x = x + layer(x)
        return self.out(x)[:, 0]

    def arrays(self):
        """The weights as `sklaffect._dsp.activity` reads them, with batch norm folded in."""
        found = {"weight_out": self.out.weight[0, :, 0], "bias_out": self.out.bias}
        for number, (convolution, norm, _) in enumerate(self.eval().layers):
            fused = nn.utils.fuse_conv_bn_eval(convolution, norm)
            found |= {f"weight_{number}": fused.weight.permute(2, 1, 0), f"bias_{number}": fused.bias}
        return {name: value.detach().half().contiguous().numpy() for name, value in found.items()}


def train(pool, random):
    torch.manual_seed(0)
    network, losses = Detector(), []
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=N_STEPS, pct_start=0.1)
    for step in range(1, N_STEPS + 1):
        x, y = batch(pool, random)
        loss = nn.functional.binary_cross_entropy_with_logits(network(x), y.clamp(0.005, 0.995), (y != UNSURE).float())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % 1000 == 0:
            print(f"step {step}: loss {np.mean(losses[-1000:]):.4f}", flush=True)
    return network


if __name__ == "__main__":
    *corpora, samples, soundfont, output = sys.argv[1:]
    voices, sounds = load_voices(*corpora), load_sounds(samples, soundfont, np.random.default_rng(0))
    halves = Parallel(2, max_nbytes=None)(delayed(scenes)(voices, sounds, seed, N_SCENES // 2) for seed in (1, 2))
    np.savez_compressed(output, **train([*halves[0], *halves[1]], np.random.default_rng(3)).arrays())
