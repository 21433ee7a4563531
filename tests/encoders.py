"""Tiny speech encoders with random weights, saved as transformers saves real ones."""

import torch
import transformers


def save_encoder(folder, family="whisper", seed=0, **settings):
    if family == "whisper":
        sizes = dict.fromkeys(("encoder_attention_heads", "decoder_attention_heads", "decoder_layers"), 2)
        sizes |= {"d_model": 32, "encoder_layers": 4, "encoder_ffn_dim": 64, "decoder_ffn_dim": 8, "init_std": 0.1}
        kind, extractor = transformers.AutoModelForSpeechSeq2Seq, transformers.WhisperFeatureExtractor()
    else:
        sizes = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 64}
        sizes |= {"conv_dim": (8,) * 7, "num_conv_pos_embeddings": 16, "num_conv_pos_embedding_groups": 2}
        kind, extractor = transformers.AutoModelForCTC, transformers.Wav2Vec2FeatureExtractor()
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        model = kind.from_config(transformers.AutoConfig.for_model(family, **sizes | settings))
    if family == "whisper":  # so that the sound outweighs the code for its position, as it does after training
        model.model.encoder.conv2.weight.data *= 10
    model.save_pretrained(folder)
    extractor.save_pretrained(folder)
    return model.eval().base_model, extractor
