"""Hugging Face models, each as one PyTorch module from waveforms to scores. Needs the `hf` extra."""
