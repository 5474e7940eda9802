"""Loading a model from its spec: a bundled name, an ONNX, TFLite or Python file, or a Hugging Face id."""
