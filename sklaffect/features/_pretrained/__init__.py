"""Pretrained speech encoders, through transformers."""
